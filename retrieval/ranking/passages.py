"""The queries of our method: runs of whole sentences, short enough for any encoder."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from retrieval.books.concepts import distinct
from retrieval.encoders.windows import Span, cut_windows
from retrieval.models.books import Subsection
from retrieval.ranking.queries import Query, paragraph_texts, queries_of_spans

LIMIT = 63  # estimated tokens; the rare passage that is too long after all is read in two windows
NAME = re.compile(r"(?<=[a-z,] )[A-Z]")  # a capital inside a sentence
PUNCTUATION_AND_SYMBOLS = ("P", "S")  # Unicode's categories


class SentencePart(NamedTuple):
    """A sentence, or a part of one that is too long for a passage. The offsets are into its paragraph."""

    start: int
    end: int
    tokens: int


def passages(subsection: Subsection) -> list[Query]:
    """Heading and concepts as one query, then all of the text in passages of at most `LIMIT` tokens."""
    spans: list[Span] = []  # into the paragraphs joined by spaces
    offset = 0  # where this paragraph begins there
    filled = LIMIT  # the tokens of the last passage; `LIMIT` closes it
    for paragraph in subsection.paragraphs.all():
        if filled > LIMIT // 2:
            filled = LIMIT  # A new paragraph starts a new passage, unless the last is half empty.
        for part in _sentence_parts(paragraph.text, paragraph.sentences):
            if filled + part.tokens > LIMIT:
                spans.append((offset + part.start, offset + part.end))
                filled = part.tokens
            else:
                passage_start, _ = spans[-1]
                spans[-1] = (passage_start, offset + part.end)
                filled += part.tokens
        offset += len(paragraph.text) + 1
    heading = ", ".join(distinct([subsection.title, *subsection.concepts]))
    return [Query(heading), *queries_of_spans(paragraph_texts(subsection), spans)]


def most_telling(queries: list[Query], share: float) -> np.ndarray:
    """Marks [query] for what `passages` gave: true for the heading and for that share of the rest.

    The passages with the most names go first, and among equals the longest.
    """

    def worth(place: int) -> tuple[int, int]:
        text = queries[place].text
        return len(NAME.findall(text)), len(text)

    order = sorted(range(1, len(queries)), key=worth, reverse=True)
    count = round(share * len(order))
    marks = np.zeros(len(queries), bool)
    marks[0] = True
    marks[order[:count]] = True
    return marks


def without_punctuation(text: str) -> str:
    """Punctuated prose looks to SigLIP like the description of a page of text, and finds such pictures."""
    words = "".join(map(_space_if_punctuation, text)).split()
    return " ".join(words)


@lru_cache(maxsize=4096)
def _space_if_punctuation(character: str) -> str:
    if unicodedata.category(character).startswith(PUNCTUATION_AND_SYMBOLS):
        return " "
    return character


def estimate_tokens(texts: list[str]) -> list[int]:
    """The number of tokens in each text. It uses no tokenizer, so that every encoder gets the same passages."""
    counts = []
    for text in texts:
        words = without_punctuation(text).split()
        counts.append(sum(_tokens_of_word(word) for word in words))
    return counts


@lru_cache(maxsize=4096)
def _tokens_of_word(word: str) -> int:
    """One, and more for a long word and for each digit."""
    bytes_per_token = 10 if word.isascii() else 4
    digits = sum(map(str.isdigit, word))
    return 1 + len(word.encode()) // bytes_per_token + digits


def _sentence_parts(text: str, sentences: list[Span]) -> list[SentencePart]:
    """The sentences of a paragraph that have words in them, with those over `LIMIT` tokens cut up."""
    parts = []
    for sentence_start, sentence_end in sentences:
        sentence = text[sentence_start:sentence_end]
        spans = [(0, len(sentence))]
        sizes = estimate_tokens([sentence])
        if sizes[0] > LIMIT:
            spans = cut_windows(sentence, estimate_tokens, LIMIT)
            sizes = estimate_tokens([sentence[start:end] for start, end in spans])
        for (start, end), tokens in zip(spans, sizes, strict=True):
            if tokens:
                parts.append(SentencePart(sentence_start + start, sentence_start + end, tokens))
    return parts
