"""Word has only numbered paragraphs. These are gathered into HTML's nested lists."""

from dataclasses import dataclass

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.readers.wordml.numbering import ListItem


@dataclass
class _OpenList:
    html: Element
    last: ListItem


class OpenLists:
    """The lists at the end of `parent` that the next paragraph may go on with, outermost first."""

    def __init__(self, parent: Element) -> None:
        self._parent = parent
        self._open: list[_OpenList] = []

    def close(self) -> None:
        self._open.clear()

    def add(self, paragraph: Element, item: ListItem) -> None:
        while self._open and self._open[-1].last.depth > item.depth:
            self._open.pop()
        if self._open and self._open[-1].last.depth == item.depth and not _follows(item, self._open[-1].last):
            self._open.pop()
        holder = self._open[-1].html[-1] if self._open else self._parent
        if not item.tag:
            holder.append(paragraph)  # Its label is part of its text.
            return
        if not self._open or self._open[-1].last.depth < item.depth:
            self._open.append(_OpenList(_new_list(holder, item), item))
        current = self._open[-1]
        current.last = item
        paragraph.tag = "li"
        current.html.append(paragraph)
        if "dir" in paragraph.attrib:
            current.html.set("dir", paragraph.attrib.pop("dir"))


def _follows(item: ListItem, last: ListItem) -> bool:
    if item.tag != last.tag or item.type != last.type:
        return False
    return item.tag == "ul" or item.number == last.number + 1


def _new_list(holder: Element, item: ListItem) -> Element:
    html = etree.SubElement(holder, item.tag)
    if item.tag == "ol" and item.type != "1":
        html.set("type", item.type)
    if item.tag == "ol" and item.number != 1:
        html.set("start", str(item.number))
    return html
