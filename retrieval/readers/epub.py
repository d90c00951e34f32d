"""EPUB 2 and 3. A block's origin is its file and the number of its element there."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.readers.blocks import BLOCK_TAGS, HEADINGS, read_blocks
from retrieval.readers.conventions import ASIDE, apply_conventions, bold_classes
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import (
    MAX_TEXT_BYTES,
    Element,
    drop_namespaces,
    open_package,
    parse_xml,
    words,
)
from retrieval.readers.pictures import Pictures
from retrieval.readers.structure import Block, Manuscript

XHTML = "application/xhtml+xml"
_UNCLOSED = re.compile(rb"""(<(br|hr|img)(?=[\s>])(?:[^<>"']|"[^"<]*"|'[^'<]*')*+(?<!/))>(?!\s*</\2)""")


class Package:
    """An EPUB's archive and the package document that lists its parts."""

    def __init__(self, data: bytes, name: str) -> None:
        self.source = open_package(data, name)
        if not self.source.find("META-INF/container.xml"):
            raise InputError(f"{name} is not an EPUB: it has no META-INF/container.xml.")
        self.path = self.parse("META-INF/container.xml").xpath("string(//*[local-name()='rootfile']/@full-path)")
        self.root = self.parse(self.path)

    def read(self, path: str) -> bytes:
        """Pandoc and others copy an author's `<br>` and `<img>` as they are, which is not XML."""
        return _UNCLOSED.sub(rb"\1/>", self.source.read(path, MAX_TEXT_BYTES))

    def parse(self, path: str) -> Element:
        return parse_xml(self.read(path), f"{self.source.label}: {path}")

    def locate(self, href: str, from_file: str = "") -> str:
        folder = posixpath.dirname(from_file or self.path)
        path = posixpath.normpath(posixpath.join(folder, unquote(href.partition("#")[0])))
        return self.source.find(path) or path

    def reading_order(self) -> list[Element]:
        items = {item.get("id"): item for item in self.root.iter("{*}item")}
        listed = dict.fromkeys(reference.get("idref") for reference in self.root.iter("{*}itemref"))
        return [items[key] for key in listed if key in items]

    def tables_of_contents(self) -> list[str]:
        items = self.root.xpath("//*[contains(@properties, 'nav') or @media-type='application/x-dtbncx+xml']")
        return [path for item in items if self.source.find(path := self.locate(item.get("href", "")))]

    def about(self, field: str) -> list[str]:
        return [words(each) for each in self.root.iter(f"{{http://purl.org/dc/elements/1.1/}}{field}")] or [""]


def elements(root: Element) -> Iterator[Element]:
    """The order in which origins count elements."""
    return root.iter("{*}*")


def read_epub(data: bytes, name: str, progress: Progress) -> Manuscript:
    package = Package(data, name)
    locked = set()
    if package.source.find("META-INF/encryption.xml"):
        locked = {unquote(uri) for uri in package.parse("META-INF/encryption.xml").xpath("//@URI")}
    guide = package.root.iter("{*}reference")
    front = {
        package.locate(href)
        for each in guide
        if each.get("type") in ASIDE and "#" not in (href := each.get("href", ""))
    }
    pictures, lost = Pictures(package.source.read), Counter[str]()
    titles = _titles(package)
    sheets = (package.source.read(path, MAX_TEXT_BYTES) for path in package.source.names if path.endswith(".css"))
    bold = bold_classes(b"}".join(sheets).decode(errors="replace"))
    blocks: list[Block] = []
    for item in progress.track(package.reading_order(), "Reading chapters"):
        path = package.locate(item.get("href", ""))
        if path in locked:
            raise InputError(f"{name} is locked with DRM, so its text cannot be read.")
        if item.get("media-type") != XHTML:
            lost["page that is a picture"] += 1
        elif "nav" not in item.get("properties", "").split():
            root = _prepare(package.parse(path), path)
            apply_conventions(root, bold)
            if path in front:
                root.set("data-aside", "")
            pictures.name_images(root, posixpath.dirname(path))
            if path in titles and next(root.iter(*HEADINGS), None) is None:
                _add_headings(root, titles[path])
            blocks += read_blocks(root, lost)
    about = {field: package.about(field)[0] for field in ("title", "subject", "language")}
    about |= {"authors": ", ".join(package.about("creator")), "licence": package.about("rights")[0]}
    book = manuscript(blocks, name, "epub", pictures.read, lost, **about)
    book.original = data
    return book


def _prepare(root: Element, path: str) -> Element:
    for number, element in enumerate(elements(root)):
        if element.tag.rpartition("}")[2] in BLOCK_TAGS:
            element.set("data-origin", f"{path}#{number}")
    for element in drop_namespaces(root).xpath("//svg[count(*) = 1][image]"):
        element.tag = "img"  # The usual way to fill a page with a picture.
        element.set("src", element[0].xpath("string(@*[local-name()='href'])"))
        del element[0]
    return root


def _titles(package: Package) -> dict[str, dict[str, str]]:
    """Each file's titles in the table of contents, with the heading that their depth there makes them."""
    titles: dict[str, dict[str, str]] = {}
    for path in package.tables_of_contents():
        for entry in drop_namespaces(package.parse(path)).xpath("(//nav)[1]//a | //navPoint"):
            target = package.locate(entry.xpath("string(@href | content/@src)"), path)
            depth = len(entry.xpath("ancestor::li | ancestor-or-self::navPoint"))
            if title := words(entry if entry.tag == "a" else entry.find("navLabel")):
                titles.setdefault(target, {}).setdefault(title, f"h{min(6, depth or 1)}")
    return titles


def _add_headings(root: Element, titles: dict[str, str]) -> None:
    """Many books style paragraphs as their headings. The table of contents still knows them."""
    missing = {title.casefold(): tag for title, tag in titles.items()}
    for paragraph in root.iter("p"):
        paragraph.tag = missing.pop(words(paragraph).casefold(), "p")
    if (first := next(iter(titles))).casefold() in missing:
        root.insert(0, etree.Element(titles[first]))
        root[0].text = first
