"""The ranking's passages may run across short paragraphs. This cuts them where paragraphs end."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from retrieval.models.books import Subsection
from retrieval.ranking.passages import passages
from retrieval.ranking.queries import paragraph_texts
from retrieval.ranking.shortlist import Shortlist


class Piece(NamedTuple):
    """The part of a passage that lies in one paragraph."""

    phrase: int  # the passage's index in the shortlist
    paragraph: int
    start: int  # with `end`, into the paragraph's text
    end: int
    text: str
    share: float  # of the passage's characters


def pieces_of(subsection: Subsection, shortlist: Shortlist) -> list[Piece]:
    """The pieces of those of the subsection's passages that its section's shortlist has scores for."""
    phrase_at = {}
    for index, phrase in enumerate(shortlist.phrases):
        if phrase.subsection == subsection.position:
            phrase_at[phrase.paragraph, phrase.start, phrase.end] = index
    texts = paragraph_texts(subsection)
    joined = " ".join(texts)
    offsets = [0, *accumulate(len(text) + 1 for text in texts)]  # where each paragraph begins there

    pieces = []
    last = 0
    for passage in passages(subsection):
        if passage.paragraph < 0:
            continue
        first = _start_of(passage.text, joined, offsets[passage.paragraph] + passage.start, last)
        last = first + len(passage.text)
        row = phrase_at.get((passage.paragraph, passage.start, passage.end))
        if row is None:
            continue
        for paragraph in range(bisect_right(offsets, first) - 1, bisect_left(offsets, last)):
            start = max(first - offsets[paragraph], 0)
            end = min(last - offsets[paragraph], len(texts[paragraph]))
            text = texts[paragraph][start:end]
            if text.strip():
                pieces.append(Piece(row, paragraph, start, end, text, len(text) / len(passage.text)))
    return pieces


def _start_of(passage: str, text: str, main_start: int, previous_end: int) -> int:
    """Where a passage begins in the text. It knows only `main_start`, where its part in its main paragraph does."""
    latest_end = main_start + len(passage)
    start = text.find(passage, previous_end, latest_end)
    if start >= 0:
        return start
    # The parts of a long sentence overlap where it was cut at a sign.
    return text.rindex(passage, 0, latest_end)
