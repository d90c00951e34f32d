"""Span arithmetic. A span is (start, end): half-open, in Unicode code points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from enrich_site.errors import InputError

Span = tuple[int, int]

# \X is one character as a reader sees it, so an accent or a joined emoji is never split.
# Scripts written without spaces are marked character by character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"(?:(?!{_UNSPACED})(?=\w)\X)"
_TOKEN = regex.compile(
    rf"(?P<word>{_LETTER}+(?:(?:['\u2019]|(?<=\d)[.,](?=\d)){_LETTER}+)*|(?![\s\p{{P}}\p{{C}}])\X)|\X"
)


def words(text: str) -> list[Span]:
    """What can be marked: words, numbers and symbols, without the punctuation around them."""
    return [token.span() for token in _TOKEN.finditer(text) if token.lastgroup]


def overlaps(span: Sequence[int], others: Iterable[Sequence[int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def touched(units: Iterable[Sequence[int]], spans: Sequence[Sequence[int]]) -> list[bool]:
    """For each word or sentence, whether any part of it is marked."""
    return [overlaps(unit, spans) for unit in units]


def stretches(units: Sequence[Span], marked: Sequence[bool]) -> list[Span]:
    """One span for each run of marked words."""
    found: list[Span] = []
    for index, (start, end) in enumerate(units):
        if not marked[index]:
            continue
        if index > 0 and marked[index - 1]:
            start = found.pop()[0]
        found.append((start, end))
    return found


def snap(text: str, spans: Iterable[Sequence[int]]) -> list[Span]:
    """Widen spans to whole words and join those that overlap or have only spaces between them."""
    units, snapped = words(text), list[Span]()
    for start, end in sorted(map(tuple, spans)):
        if not 0 <= start < end <= len(text):
            raise InputError(f"[{start}, {end}) is not a span of a text of {len(text)} characters.")
        inside = [unit for unit in units if unit[0] < end and start < unit[1]]
        if not inside:
            continue
        start, end = inside[0][0], inside[-1][1]
        if snapped and not text[snapped[-1][1] : start].strip():
            previous = snapped.pop()
            start, end = previous[0], max(previous[1], end)
        snapped.append((start, end))
    return snapped


def is_whole_paragraph(text: str, sentences: Sequence[Sequence[int]], spans: Sequence[Sequence[int]]) -> bool:
    """Whether every word is marked. A paragraph of one sentence is exempt."""
    every_sentence = len(sentences) > 1 and all(touched(sentences, spans))
    return every_sentence and all(touched(words(text), spans))


@dataclass(frozen=True)
class Vote:
    """Of `raters` people, `marked` marked a word of the sentence."""

    marked: int
    raters: int

    @property
    def matches(self) -> bool | None:
        """The majority's verdict. None is a tie, which goes to adjudication."""
        return None if 2 * self.marked == self.raters else 2 * self.marked > self.raters

    @property
    def unanimous(self) -> bool:
        return self.marked in (0, self.raters)


def vote(text: str, sentences: Sequence[Sequence[int]], answers: Iterable[Sequence[Sequence[int]]]) -> list[Vote]:
    """A vote per sentence, from each person's spans. Whole-paragraph answers are left out."""
    kept = [spans for spans in answers if not is_whole_paragraph(text, sentences, spans)]
    return [Vote(sum(overlaps(sentence, spans) for spans in kept), len(kept)) for sentence in sentences]
