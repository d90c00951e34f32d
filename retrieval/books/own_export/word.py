"""Cutting our figures and credits out of a Word file. A number is that of a paragraph or table."""

import posixpath

from retrieval.books.own_export.files import Cutter, rezipped, serialised
from retrieval.readers.markup import Element, contains, remove
from retrieval.readers.word import WordPackage

_RELATIONSHIP_IDS = ".//@*[local-name()='embed' or local-name()='id'][contains(namespace-uri(), 'relationships')]"
_CLEARING = "*/*[local-name()='br'][@*[local-name()='clear'] = 'all']"
_KEPT_TOGETHER = "*/*[local-name()='keepNext' or local-name()='keepLines'][@*[local-name()='val'] = 'true']"
_PAGE_BREAK = ".//*[local-name()='br'][@*[local-name()='type'] = 'page']"


class WordCutter(Cutter):
    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(data, name)
        self._package = WordPackage(data, name)
        self._blocks = self._package.blocks()
        self._released: set[str] = set()  # the relationships that cut paragraphs had

    def picture_name(self, number: int) -> str:
        return str(self._blocks[number].xpath("string(.//*[local-name()='docPr']/@name)"))

    def is_framed(self, number: int) -> bool:
        return contains(self._blocks[number], "{*}framePr")

    def cut_figure(self, page: str, number: int) -> bool:
        if number + 1 >= len(self._blocks):
            return False
        picture = self._blocks[number]
        caption = self._blocks[number + 1]
        stands_alone = len(picture.findall(".//{*}blip")) == 1 and not _text(picture)
        is_caption = ": " in _text(caption) and not contains(caption, "{*}drawing", "{*}footnoteReference")
        if not (stands_alone and is_caption and _is_paragraph(picture) and _is_paragraph(caption)):
            return False
        self._cut_paragraph(number)
        self._cut_paragraph(number + 1)
        if self.is_framed(number):
            self._cut_clearing(after=number + 1)
            self._let_break(number + 2)
        return True

    def cut_heading(self, page: str, number: int) -> bool:
        return self.cut_line(page, number, number - 1, None)

    def cut_line(self, page: str, number: int, after: int, item: int | None) -> bool:
        paragraph = self._blocks[number]
        if item is not None or not _is_paragraph(paragraph) or contains(paragraph, "{*}drawing"):
            return False
        self._cut_paragraph(number)
        return True

    def result(self) -> bytes:
        folder, file_name = posixpath.split(self._package.path)
        path = posixpath.join(folder, "_rels", f"{file_name}.rels")
        relationships = self._package.part(path)
        unused = self._released.difference(self._package.root.xpath(_RELATIONSHIP_IDS))
        targets = set()
        for relationship in list(relationships):
            if relationship.get("Id") in unused:
                targets.add(relationship.get("Target", ""))
                remove(relationship)
        changed = {self._package.path: serialised(self._package.root), path: serialised(relationships)}
        for other in self._package.source.members:
            if other.endswith(".rels"):  # A header, say, may show the same picture.
                part = relationships if other == path else self._package.part(other)
                targets.difference_update(part.xpath("//@Target"))
        dropped = {posixpath.join(folder, target) for target in targets}
        return rezipped(self._package.source, changed, dropped)

    def _cut_clearing(self, after: int) -> None:
        """The empty paragraph that ends the text around a framed picture."""
        for number in range(after + 1, len(self._blocks)):
            paragraph = self._blocks[number]
            if self.is_framed(number):
                return
            if paragraph.xpath(_CLEARING) and not _text(paragraph) and not contains(paragraph, "{*}drawing"):
                self._cut_paragraph(number)
                return

    def _let_break(self, number: int) -> None:
        """Undo what kept the paragraph beside a picture on one page."""
        for paragraph in self._blocks[number : number + 1]:
            kept = paragraph.xpath(_KEPT_TOGETHER)
            if len(kept) != 2:
                continue
            settings = kept[0].getparent()
            for setting in kept:
                remove(setting)
            if not len(settings):
                remove(settings)

    def _cut_paragraph(self, number: int) -> None:
        """A break that the author has put in it stays, in an empty paragraph."""
        paragraph = self._blocks[number]
        self._released.update(paragraph.xpath(_RELATIONSHIP_IDS))
        if contains(paragraph, "{*}sectPr") or paragraph.xpath(_PAGE_BREAK):
            for content in list(paragraph.iter("{*}t", "{*}drawing", "{*}hyperlink")):
                remove(content)
        else:
            remove(paragraph)
            self.cut[""].add(number)


def _is_paragraph(block: Element) -> bool:
    return block.tag.endswith("}p")


def _text(block: Element) -> str:
    return "".join(text.text or "" for text in block.iter("{*}t")).strip()
