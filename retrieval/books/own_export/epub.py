"""Cutting our figures and credits out of an EPUB. A number is that of an element in its page."""

import posixpath

from retrieval.books.own_export.files import Cutter, rezipped, serialised
from retrieval.books.own_export.marks import CLEARING_STYLE
from retrieval.readers.epub import EpubPackage, elements
from retrieval.readers.markup import Element, contains, remove, words

# EPUB 2 has no <figure>, so there it is a <div>.
_FIGURE = "ancestor-or-self::*[local-name()='figure' or local-name()='div'][1]"


class EpubCutter(Cutter):
    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(data, name)
        self._package = EpubPackage(data, name)
        self._pages: dict[str, list[Element]] = {}  # each one's elements before any was cut
        self._pictures: set[str] = set()  # that cut figures showed
        self._titles: dict[str, str] = {}  # of the credits, by page

    def cut_figure(self, page: str, number: int) -> bool:
        holders = self._element(page, number).xpath(_FIGURE)
        if not holders:
            return False
        figure = holders[0]
        images = list(figure.iter("{*}img"))
        if len(images) != 1 or len(figure.findall("{*}*")) != 2 or ": " not in words(figure):
            return False
        self._pictures.add(self._package.locate(images[0].get("src", ""), page))
        clearing = figure.xpath("following-sibling::*[@style = $style][not(node())][1]", style=CLEARING_STYLE)
        if clearing and "float" in figure.get("style", ""):
            self._cut_element(page, clearing[0])
        self._cut_element(page, figure)
        return True

    def cut_heading(self, page: str, number: int) -> bool:
        self._titles[page] = words(self._element(page, number))
        return self.cut_line(page, number, number - 1, None)

    def cut_line(self, page: str, number: int, after: int, item: int | None) -> bool:
        element = self._element(page, number)
        holds_more = element.find(".//{*}p") is not None or contains(element, "{*}img")
        if item is not None or holds_more:
            return False
        self._cut_element(page, element)
        return True

    def result(self) -> bytes:
        roots = {page: found[0] for page, found in self._pages.items()}
        dropped = self._unused_pictures(roots)
        for page in self._titles:
            body = next(roots[page].iter("{*}body"))
            if not words(body) and not contains(body, "{*}img"):
                dropped.add(page)
        for path in self._package.tables_of_contents():
            contents = roots.get(path)
            if contents is None:
                contents = self._package.parse(path)
            if self._unlist_credits(contents, path, dropped):
                roots[path] = contents
        self._unlist_files(dropped)
        roots[self._package.path] = self._package.root
        changed = {path: serialised(root) for path, root in roots.items()}
        return rezipped(self._package.source, changed, dropped)

    def _element(self, page: str, number: int) -> Element:
        if page not in self._pages:
            self._pages[page] = list(elements(self._package.parse(page)))
        return self._pages[page][number]

    def _cut_element(self, page: str, element: Element) -> None:
        first = self._pages[page].index(element)
        self.cut[page].update(range(first, first + len(list(elements(element)))))
        remove(element)

    def _unused_pictures(self, roots: dict[str, Element]) -> set[str]:
        """The author may show one of our pictures elsewhere, such as on the cover."""
        unused = set(self._pictures)
        for item in self._package.root.iter("{*}item"):
            path = self._package.locate(item.get("href", ""))
            if "cover-image" in item.get("properties", ""):
                unused.discard(path)
            elif item.get("media-type", "").endswith(("xml", "css")) and self._package.source.find(path):
                text = serialised(roots[path]) if path in roots else self._package.read(path)
                unused = {picture for picture in unused if posixpath.basename(picture).encode() not in text}
        return unused

    def _unlist_credits(self, contents: Element, path: str, dropped: set[str]) -> bool:
        """Remove the credits from a table of contents, and return whether it had them."""
        found = False
        for link in list(contents.iter("{*}a", "{*}content")):
            page = self._package.locate(link.get("href") or link.get("src", ""), path)
            entry = link.getparent()
            if entry is not None and page in self._titles and (page in dropped or words(entry) == self._titles[page]):
                remove(entry)
                found = True
        return found

    def _unlist_files(self, dropped: set[str]) -> None:
        root = self._package.root
        ids = set()
        for item in list(root.iter("{*}item", "{*}reference")):
            if self._package.locate(item.get("href", "")) in dropped:
                ids.add(item.get("id"))
                remove(item)
        for reference in list(root.iter("{*}itemref")):
            if reference.get("idref") in ids:
                remove(reference)
