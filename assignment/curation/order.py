"""Where added pictures stand among a book's text and figures. The Curate page and every export ask here."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from assignment.models.curation import Decision
from retrieval.models.books import Book, Figure, Paragraph, Subsection
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line
from retrieval.text.words import LANGUAGES

BEFORE_ALL = -1  # stands for a block's index, where a picture opens the book
_MINOR_HEADING = "<h4>"  # as the outline puts it at the start of the next paragraph
_TABLE_WORDS = "|".join(sorted({re.escape(words.table) for words in LANGUAGES.values()}))
_TABLE_CAPTION = re.compile(rf"(?i:{_TABLE_WORDS}|Tab\.)(?:\s*[A-Z]?[.-]?\d|\s+(?:[IVX]+|[A-Z])\b|\s*:)|: ")
_TABLE_NOTE = re.compile(r"(?i)\(?(?:sources?|notes?|quelle|fuente|fonte)\s?:")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\s\"'”’»)\]]*$")


class Gap(NamedTuple):
    """Where the pictures at one place in a subsection go."""

    after: int  # the index of the block that they follow
    figures_before: list[Figure]  # the book's own, at the same place
    figures_after: list[Figure]  # those that stand under a later heading


def belong_together(first: Paragraph | Block, second: Paragraph | Block) -> bool:
    """Whether these neighbours are a lead-in and what it introduces, or a table and its caption."""
    if second.html.startswith(_MINOR_HEADING):
        return False
    if first.kind == "table" and second.kind == "text":
        words = one_line(second.html)
        return bool(_TABLE_CAPTION.match(words) or _TABLE_NOTE.match(words))
    if first.kind != "text":
        return False
    if second.kind == "list":
        return True
    if second.kind not in ("table", "formula", "code") and not second.html.startswith("<blockquote"):
        return False
    words = one_line(first.html.rpartition("</h4>")[2])
    if second.kind == "table" and _TABLE_CAPTION.match(words):
        return True
    return not _SENTENCE_END.search(words)


def open_place(paragraphs: Sequence[Paragraph], place: int) -> int:
    """The first place from this one on where a picture parts nothing. A place counts the paragraphs before it."""
    while 0 < place < len(paragraphs) and belong_together(paragraphs[place - 1], paragraphs[place]):
        place += 1
    return place


def arranged(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions in reading order, each moved to an open place, but not saved."""
    decisions = list(decisions)
    paragraphs: dict[int, list[Paragraph]] = {decision.subsection_id: [] for decision in decisions}
    for paragraph in Paragraph.objects.filter(subsection__in=paragraphs):
        paragraphs[paragraph.subsection_id].append(paragraph)
    for decision in decisions:
        text = paragraphs[decision.subsection_id]
        place = open_place(text, decision.place)
        if place != decision.place:
            decision.paragraph = text[place - 1]
    return sorted(decisions, key=_reading_order)


def rank_among(others: Sequence[float], position: int) -> float:
    """A rank that puts a picture after `position` of these, which ascend."""
    if not others:
        return 0
    if position == 0:
        return others[0] - 1
    if position >= len(others):
        return others[-1] + 1
    return (others[position - 1] + others[position]) / 2


class Gaps:
    """Finds the gaps in a book's full text, which is read only when it is needed."""

    def __init__(self, book: Book) -> None:
        self._book = book

    def at(self, subsection: Subsection, place: int) -> Gap:
        paragraphs = list(subsection.paragraphs.all())
        figures = [figure for figure in subsection.figures.all() if figure.place == place]
        if not paragraphs:
            heading = max(at for at, block in enumerate(self._blocks) if block.get("key") == subsection.key)
            return Gap(self._past_figures(heading), figures, [])
        if place == 0:
            after = self._past_figures(self._opening(paragraphs[0]))
            later = self._pictures_between(after, paragraphs[0].block)
        else:
            start = paragraphs[place - 1].block
            after = self._past_figures(start)
            later = {figure.entry.image_id for figure in figures} - self._pictures_between(start, after + 1)
        figures_before = [figure for figure in figures if figure.entry.image_id not in later]
        figures_after = [figure for figure in figures if figure.entry.image_id in later]
        return Gap(after, figures_before, figures_after)

    @cached_property
    def _blocks(self) -> list[dict]:
        return self._book.full_text.blocks

    def _block(self, index: int) -> Block:
        return Block(**self._blocks[index])

    def _pictures_between(self, start: int, end: int) -> set[str]:
        return {block.get("sha256", "") for block in self._blocks[start + 1 : end]}

    def _opening(self, first: Paragraph) -> int:
        """The index of the heading over a subsection, or where it has none, of the block before its text."""
        minor_headings = first.html.count(_MINOR_HEADING)
        start = first.block
        for at in reversed(range(first.block)):
            block = self._block(at)
            if not block.teaching or block.kind == "figure":
                continue
            if block.kind != "heading":
                break
            if not minor_headings:
                return at
            minor_headings -= 1
            start = at
        return start - 1

    def _past_figures(self, start: int) -> int:
        """From this block on, the last that Curate shows before the gap, or that cannot be parted from it."""
        last = start
        for at in range(start + 1, len(self._blocks)):
            block = self._block(at)
            if block.teaching and block.kind != "figure":
                break
            if block.teaching or (last == at - 1 and last != BEFORE_ALL and _is_attached(self._block(last), block)):
                last = at
        return last


def _is_attached(block: Block, aside: Block) -> bool:
    """Whether text that Curate does not show must stay with the block before it."""
    if aside.kind in ("heading", "note"):
        return False
    if block.kind == "figure":
        return bool(block.origin) and aside.origin == block.origin
    return belong_together(block, aside)


def _reading_order(decision: Decision) -> tuple[int, int, int, float, str]:
    subsection = decision.subsection
    return subsection.section.position, subsection.position, decision.place, decision.rank, decision.entry.image_id
