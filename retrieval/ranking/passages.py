"""The queries of our method: runs of whole sentences, short enough for any encoder."""

import re
import unicodedata

import numpy as np

from retrieval.books.concepts import distinct
from retrieval.encoders.windows import Span, cut_windows
from retrieval.models.books import Subsection
from retrieval.ranking.queries import Query, located

LIMIT = 63  # estimated tokens; the rare passage that is too long after all is read in two windows
NAME = re.compile(r"(?<=[a-z,] )[A-Z]")


def without_punctuation(text: str) -> str:
    """Punctuated prose looks to SigLIP like the description of a page of text, and finds such pictures."""
    return " ".join("".join(" " if unicodedata.category(c)[0] in "PS" else c for c in text).split())


def estimate_tokens(texts: list[str]) -> list[int]:
    """Without a tokenizer, so that every encoder gets the same passages."""
    return [
        sum(1 + len(word.encode()) // (10 if word.isascii() else 4) + sum(map(str.isdigit, word)) for word in words)
        for words in (without_punctuation(text).split() for text in texts)
    ]


def passages(subsection: Subsection) -> list[Query]:
    """Heading and concepts as one query, then all of the text."""
    paragraphs = list(subsection.paragraphs.all())
    spans: list[Span] = []
    offset, size = 0, LIMIT
    for paragraph in paragraphs:
        if size > LIMIT // 2:  # a new paragraph starts a new passage, unless the last is half empty
            size = LIMIT
        for start, end, tokens in _pieces(paragraph.text, paragraph.sentences):
            if size + tokens > LIMIT:
                spans.append((offset + start, offset + end))
                size = tokens
            else:
                spans[-1] = (spans[-1][0], offset + end)
                size += tokens
        offset += len(paragraph.text) + 1
    heading = ", ".join(distinct([subsection.title, *subsection.concepts]))
    return [Query(heading), *located([paragraph.text for paragraph in paragraphs], spans)]


def most_telling(queries: list[Query], share: float) -> np.ndarray:
    """Marks the heading and that share of the passages: those with the most names, then the longest."""
    order = sorted(
        range(1, len(queries)), key=lambda at: (-len(NAME.findall(queries[at].text)), -len(queries[at].text))
    )
    return np.isin(range(len(queries)), [0, *order[: round(share * len(order))]])


def _pieces(text: str, sentences: list[Span]) -> list[tuple[int, int, int]]:
    """(start, end, tokens) of each sentence with words in it; a long one comes in parts."""
    pieces = []
    for start, end in sentences:
        sentence = text[start:end]
        spans, sizes = [(0, len(sentence))], estimate_tokens([sentence])
        if sizes[0] > LIMIT:
            spans = cut_windows(sentence, estimate_tokens, LIMIT)
            sizes = estimate_tokens([sentence[first:last] for first, last in spans])
        for (first, last), tokens in zip(spans, sizes, strict=True):
            if tokens:
                pieces.append((start + first, start + last, tokens))
    return pieces
