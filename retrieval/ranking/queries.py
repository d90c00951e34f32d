"""The texts that stand for a subsection in each of the paper's methods (its Appendix C.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from retrieval.encoders.store import text_windows
from retrieval.encoders.windows import Span
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder

PHRASE_OVERLAP = 1 / 3


@dataclass(frozen=True)
class Query:
    """`start` and `end` are the part of it in the paragraph that holds most of it; a heading has none."""

    text: str
    paragraph: int = -1
    start: int = 0
    end: int = 0


def subsection_queries(method: str, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
    """At least one query for each subsection: the heading stands in for missing text or concepts."""
    if method == "phrases":
        paragraphs = [[paragraph.text for paragraph in one.paragraphs.all()] for one in subsections]
        windows = text_windows(encoder, [" ".join(texts) for texts in paragraphs], PHRASE_OVERLAP)
        queries = list(map(located, paragraphs, windows))
    elif method == "concatenated-concepts":
        texts = [", ".join(one.concepts) for one in subsections]
        queries = [
            [Query(text[start:end]) for start, end in spans]
            for text, spans in zip(texts, text_windows(encoder, texts), strict=True)
        ]
    else:
        queries = [[Query(concept) for concept in one.concepts] for one in subsections]
    return [found or [Query(one.title)] for found, one in zip(queries, subsections, strict=True)]


def located(paragraphs: list[str], windows: list[Span]) -> list[Query]:
    """The queries for spans of the paragraphs joined by spaces."""
    text = " ".join(paragraphs)
    starts = [0, *accumulate(len(paragraph) + 1 for paragraph in paragraphs)]
    queries, first = [], 0
    for start, end in windows:
        while starts[first + 1] <= start:
            first += 1
        parts = []
        for at in range(first, len(paragraphs)):
            if starts[at] >= end:
                break
            parts.append((at, max(start - starts[at], 0), min(end - starts[at], len(paragraphs[at]))))
        queries.append(Query(text[start:end], *max(parts, key=lambda part: part[2] - part[1])))
    return queries
