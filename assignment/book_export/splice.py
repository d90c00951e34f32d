"""Adding to an XML file while every other byte stays as the author wrote it."""

import re
from typing import Literal, NamedTuple
from xml.parsers import expat

from retrieval.readers.markup import Element

_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']|"[^"]*"|'[^']*')*>""")
_UTF_16_BY_MARK = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}

Where = Literal["before", "after", "first", "inside", "instead"]


class _TagOffsets(NamedTuple):
    """The bytes at which an element's start tag and end tag begin."""

    start: int
    end: int


class _ByteEdit(NamedTuple):
    at: int
    added: bytes
    removed: int = 0  # how many bytes it replaces


class Splice:
    """Insertions into `data`, at elements of `root`, which is its parsed tree."""

    def __init__(self, data: bytes, root: Element) -> None:
        self.root = root
        self._utf_16 = _UTF_16_BY_MARK.get(data[:2])
        self._data = data.decode(self._utf_16).encode() if self._utf_16 else data
        self._additions: list[tuple[Element, Where, str]] = []

    def before(self, element: Element, xml: str) -> None:
        self._additions.append((element, "before", xml))

    def after(self, element: Element, xml: str) -> None:
        self._additions.append((element, "after", xml))

    def append(self, element: Element, xml: str) -> None:
        self._additions.append((element, "inside", xml))

    def prepend(self, element: Element, xml: str) -> None:
        self._additions.append((element, "first", xml))

    def remove(self, element: Element) -> None:
        self._additions.append((element, "instead", ""))

    def result(self) -> bytes:
        offsets = self._tag_offsets()
        edits = [self._edit(offsets[element], where, xml) for element, where, xml in self._additions]
        pieces = []
        copied = 0
        for edit in sorted(edits, key=lambda edit: edit.at):
            pieces.append(self._data[copied : edit.at])
            pieces.append(edit.added)
            copied = edit.at + edit.removed
        pieces.append(self._data[copied:])
        data = b"".join(pieces)
        return data.decode().encode(self._utf_16) if self._utf_16 else data

    def _edit(self, offsets: _TagOffsets, where: Where, xml: str) -> _ByteEdit:
        added = xml.encode("ascii", "xmlcharrefreplace")  # Right in any encoding.
        if where == "before":
            return _ByteEdit(offsets.start, added)
        start_tag = _START_TAG.match(self._data, offsets.start)
        assert start_tag
        closes_itself = start_tag[0].endswith(b"/>")
        end = start_tag.end() if closes_itself else self._data.index(b">", offsets.end) + 1
        if where == "after":
            return _ByteEdit(end, added)
        if where == "instead":
            return _ByteEdit(offsets.start, added, removed=end - offsets.start)
        if closes_itself:
            return _ByteEdit(end - 2, b">%s</%s>" % (added, start_tag[1]), removed=2)
        return _ByteEdit(start_tag.end() if where == "first" else offsets.end, added)

    def _tag_offsets(self) -> dict[Element, _TagOffsets]:
        """Of the elements that are added to. The tree has no offsets, so expat walks the bytes in step with it."""
        wanted = {element for element, _, _ in self._additions}
        elements = self.root.iter("{*}*")
        skipped = self._data.index(b"<")
        opened: list[tuple[Element, int]] = []
        offsets: dict[Element, _TagOffsets] = {}

        def start_element(name: str, attributes: dict[str, str]) -> None:
            opened.append((next(elements), skipped + parser.CurrentByteIndex))

        def end_element(name: str) -> None:
            element, start = opened.pop()
            if element in wanted:
                offsets[element] = _TagOffsets(start, skipped + parser.CurrentByteIndex)

        parser = expat.ParserCreate("iso-8859-1")  # One character for each byte.
        parser.UseForeignDTD(True)  # Lets HTML's named characters pass.
        parser.StartElementHandler = start_element
        parser.EndElementHandler = end_element
        parser.Parse(self._data[skipped:], True)
        return offsets
