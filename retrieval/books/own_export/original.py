"""Taking our figures and credits out of the author's file, or files, which later exports add to."""

import io
import re
from typing import NamedTuple

from enrich_site.sources import ZipSource
from retrieval.books.own_export.epub import EpubCutter
from retrieval.books.own_export.files import Cutter, rezipped
from retrieval.books.own_export.markdown import MarkdownCutter
from retrieval.books.own_export.marks import CreditLine
from retrieval.books.own_export.word import WordCutter
from retrieval.readers.structure import IN_FILE, Block, Manuscript

_CUTTERS: dict[str, type[Cutter]] = {"epub": EpubCutter, "markdown": MarkdownCutter, "word": WordCutter}
_ORIGIN = re.compile(r"(?:(?P<page>.*)#)?(?P<number>\d+)")


class _Place(NamedTuple):
    cutter: Cutter
    page: str  # of an EPUB
    number: int


class Original:
    """Each `remove_` method returns whether the file is rid of that part, and changes nothing if not."""

    def __init__(self, manuscript: Manuscript) -> None:
        self._manuscript = manuscript
        self._is_kept = bool(manuscript.original) and manuscript.format in _CUTTERS
        self._chapters = None
        if self._is_kept and any(IN_FILE in block.origin for block in manuscript.blocks):
            self._chapters = ZipSource(io.BytesIO(manuscript.original), manuscript.title)
        self._cutters: dict[str, Cutter] = {}

    def picture_name(self, figure: Block) -> str:
        found = self._find(figure) if self._is_kept else None
        return found.cutter.picture_name(found.number) if found else ""

    def is_framed(self, figure: Block) -> bool:
        found = self._find(figure) if self._is_kept else None
        return found is not None and found.cutter.is_framed(found.number)

    def remove_figure(self, figure: Block) -> bool:
        """With its caption."""
        if not self._is_kept:
            return True
        found = self._find(figure)
        return found is not None and found.cutter.cut_figure(found.page, found.number)

    def remove_heading(self, heading: Block) -> bool:
        if not self._is_kept:
            return True
        found = self._find(heading)
        return found is not None and found.cutter.cut_heading(found.page, found.number)

    def remove_line(self, line: CreditLine) -> bool:
        if not self._is_kept:
            return True
        found = self._find(line.block)
        previous = self._find(line.previous)
        if found is None or previous is None:
            return False
        return found.cutter.cut_line(found.page, found.number, after=previous.number, item=line.item)

    def save(self) -> None:
        """Replace the manuscript's file, and move the origins of its blocks to where they are in the new one."""
        if not self._cutters:
            return
        results = {chapter: cutter.result() for chapter, cutter in self._cutters.items()}
        self._manuscript.original = rezipped(self._chapters, results) if self._chapters else results[""]
        for block in self._manuscript.blocks:
            chapter, _, origin = block.origin.rpartition(IN_FILE)
            place = _ORIGIN.fullmatch(origin)
            if place and chapter in self._cutters:
                number = self._cutters[chapter].new_number(place["page"] or "", int(place["number"]))
                block.origin = f"{block.origin.removesuffix(place['number'])}{number}"

    def _find(self, block: Block) -> _Place | None:
        chapter, _, origin = block.origin.rpartition(IN_FILE)
        place = _ORIGIN.fullmatch(origin)
        if not place:
            return None
        if chapter not in self._cutters:
            data = self._chapters.read(chapter) if self._chapters else self._manuscript.original
            self._cutters[chapter] = _CUTTERS[self._manuscript.format](data, chapter or self._manuscript.title)
        return _Place(self._cutters[chapter], place["page"] or "", int(place["number"]))
