"""A query is a text that stands for a subsection. Each ranking method makes its own."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from retrieval.encoders.windows import Span
from retrieval.models.books import Subsection


@dataclass(frozen=True)
class Query:
    """`start` and `end` are the part of it in the paragraph that holds most of it."""

    text: str
    paragraph: int = -1  # its place in the subsection; -1 for a query made of heading or concepts
    start: int = 0
    end: int = 0


def texts_of(queries_of_subsections: Sequence[Sequence[Query]]) -> list[str]:
    """The texts of all the queries in one list, one subsection after another."""
    texts: list[str] = []
    for queries in queries_of_subsections:
        texts.extend(query.text for query in queries)
    return texts


def paragraph_texts(subsection: Subsection) -> list[str]:
    return [paragraph.text for paragraph in subsection.paragraphs.all()]


def text_length(subsection: Subsection) -> int:
    """In bytes, which are a fairer measure across scripts than words or characters."""
    return sum(len(text.encode()) for text in paragraph_texts(subsection))


def queries_of_spans(paragraphs: list[str], spans: list[Span]) -> list[Query]:
    """A query for each span. The spans are offsets into the paragraphs joined by spaces."""
    text = " ".join(paragraphs)
    offsets = [0, *accumulate(len(paragraph) + 1 for paragraph in paragraphs)]  # where each paragraph begins
    queries = []
    for start, end in spans:
        first_paragraph = bisect_right(offsets, start) - 1
        parts = []
        for paragraph in range(first_paragraph, bisect_left(offsets, end)):
            start_within = max(start - offsets[paragraph], 0)
            end_within = min(end - offsets[paragraph], len(paragraphs[paragraph]))
            parts.append(Query(text[start:end], paragraph, start_within, end_within))
        queries.append(max(parts, key=lambda part: part.end - part.start))
    return queries
