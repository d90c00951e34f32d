"""Span arithmetic. A span is (start, end): half-open, in Unicode code points."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from enrich_site.errors import InputError

TextSpan = tuple[int, int]

SPANS_FIELD = "spans"  # in a form, with a value such as "4-9,16-33"
MAX_SPANS = 500

# \X is one character as a reader sees it, so an accent or a joined emoji is never split.
# Scripts written without spaces are marked character by character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"(?:(?!{_UNSPACED})(?=\w)\X)"
# Soft hyphens, word joiners and direction marks do not show. Of their kind, only the zero-width space parts words.
_INVISIBLE = r"(?:(?!\u200b)\p{Cf})+"
_INSIDE_WORD = rf"(?:['\u2019]|(?<=\d)[.,](?=\d)|{_INVISIBLE})"
_TOKEN = regex.compile(rf"(?P<word>{_LETTER}+(?:{_INSIDE_WORD}{_LETTER}+)*|(?![\s\p{{P}}\p{{C}}])\X)|\X")


class TextPart(NamedTuple):
    text: str
    is_marked: bool


def parse_spans(written: str) -> list[TextSpan]:
    """The spans in a value of `SPANS_FIELD`."""
    spans = []
    for part in written.split(",", MAX_SPANS - 1):
        if not part:
            continue
        match = re.fullmatch(r"(\d{1,9})-(\d{1,9})", part)
        if match is None:
            raise InputError(f"Spans are written as start-end, and a page takes {MAX_SPANS} at most.")
        spans.append((int(match[1]), int(match[2])))
    return spans


def format_spans(spans: Sequence[Sequence[int]]) -> str:
    return ",".join(f"{start}-{end}" for start, end in spans)


def split_at(text: str, spans: Sequence[Sequence[int]]) -> list[TextPart]:
    """The whole text, in marked and unmarked parts. The spans are in order and apart, as `snap` leaves them."""
    parts = []
    done = 0
    for start, end in spans:
        parts.append(TextPart(text[done:start], False))
        parts.append(TextPart(text[start:end], True))
        done = end
    parts.append(TextPart(text[done:], False))
    return parts


def words(text: str) -> list[TextSpan]:
    """What can be marked: words, numbers and symbols, without the punctuation around them."""
    return [token.span() for token in _TOKEN.finditer(text) if token.lastgroup]


def overlaps(span: Sequence[int], others: Iterable[Sequence[int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def touched(units: Iterable[Sequence[int]], spans: Sequence[Sequence[int]]) -> list[bool]:
    """For each word or sentence, whether any part of it is marked."""
    return [overlaps(unit, spans) for unit in units]


def stretches(units: Sequence[TextSpan], marked: Sequence[bool]) -> list[TextSpan]:
    """One span for each run of marked words."""
    found: list[TextSpan] = []
    for index, (start, end) in enumerate(units):
        if not marked[index]:
            continue
        if index > 0 and marked[index - 1]:
            start = found.pop()[0]
        found.append((start, end))
    return found


def snap(text: str, spans: Iterable[Sequence[int]]) -> list[TextSpan]:
    """Widen spans to whole words and join those that overlap or have only spaces between them."""
    units = words(text)
    snapped: list[TextSpan] = []
    for start, end in sorted(map(tuple, spans)):
        if not 0 <= start < end <= len(text):
            raise InputError(f"[{start}, {end}) is not a span of a text of {len(text)} characters.")
        inside = [unit for unit in units if unit[0] < end and start < unit[1]]
        if not inside:
            continue
        start = inside[0][0]
        end = inside[-1][1]
        if snapped and not text[snapped[-1][1] : start].strip():
            start, previous_end = snapped.pop()
            end = max(previous_end, end)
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
        if 2 * self.marked == self.raters:
            return None
        return 2 * self.marked > self.raters

    @property
    def unanimous(self) -> bool:
        return self.marked in (0, self.raters)


def vote(text: str, sentences: Sequence[Sequence[int]], answers: Iterable[Sequence[Sequence[int]]]) -> list[Vote]:
    """A vote per sentence, from each person's spans. Whole-paragraph answers are left out."""
    kept = [spans for spans in answers if not is_whole_paragraph(text, sentences, spans)]
    votes = []
    for sentence in sentences:
        marked = sum(overlaps(sentence, spans) for spans in kept)
        votes.append(Vote(marked, len(kept)))
    return votes
