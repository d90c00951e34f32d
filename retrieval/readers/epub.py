"""EPUB 2 and 3. A block's origin is its file and the number of its element there."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from enrich_site.errors import InputError
from retrieval.readers.blocks import BLOCK_TAGS, read_blocks
from retrieval.readers.conventions import ASIDE, apply_conventions, bold_classes
from retrieval.readers.embedded import choose_alternatives
from retrieval.readers.epub_contents import ContentsEntry, ContentsOutline
from retrieval.readers.footnotes import FootnoteLinker
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import (
    MAX_TEXT_BYTES,
    Element,
    drop_namespaces,
    open_package,
    parse_xml,
    roles,
    words,
)
from retrieval.readers.omissions import Omissions
from retrieval.readers.page_credits import web_address
from retrieval.readers.pictures import PictureFiles
from retrieval.readers.structure import Block, BookFile, Manuscript
from retrieval.readers.web_formulas import FormulaReader

XHTML = "application/xhtml+xml"
_UNCLOSED = re.compile(rb"""(<(br|hr|img)(?=[\s>])(?:[^<>"']|"[^"<]*"|'[^'<]*')*+(?<!/))>(?!\s*</\2)""")


class EpubPackage:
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
        """The path in the archive that a link means. By default the link is in the package document."""
        folder = posixpath.dirname(from_file or self.path)
        path = posixpath.normpath(posixpath.join(folder, unquote(href.partition("#")[0])))
        return self.source.find(path) or path

    def reading_order(self) -> list[Element]:
        items = {item.get("id"): item for item in self.root.iter("{*}item")}
        listed = dict.fromkeys(reference.get("idref") for reference in self.root.iter("{*}itemref"))
        return [items[key] for key in listed if key in items]

    def tables_of_contents(self) -> list[str]:
        items = self.root.xpath("//*[contains(@properties, 'nav') or @media-type='application/x-dtbncx+xml']")
        paths = [self.locate(item.get("href", "")) for item in items]
        return [path for path in paths if self.source.find(path)]

    def about(self, field: str) -> list[str]:
        """The values of a Dublin Core field, or one empty value."""
        values = [words(element) for element in self.root.iter(f"{{http://purl.org/dc/elements/1.1/}}{field}")]
        return values or [""]


def elements(root: Element) -> Iterator[Element]:
    """The order in which origins count elements."""
    return root.iter("{*}*")


def read(file: BookFile) -> Manuscript:
    package = EpubPackage(file.data, file.name)
    locked = _locked_files(package)
    aside = _files_set_aside(package)
    language = package.about("language")[0]
    outline = ContentsOutline(_table_of_contents(package), package.about("title")[0])
    footnotes = FootnoteLinker(locate=package.locate)
    formulas = FormulaReader()
    bold = _bold_classes(package)
    pictures = PictureFiles(package.source.read)
    lost = Omissions()
    blocks: list[Block] = []
    for item in file.progress.track(package.reading_order(), "Reading chapters"):
        path = package.locate(item.get("href", ""))
        if path in locked:
            raise InputError(f"{file.name} is locked with DRM, so its text cannot be read.")
        if item.get("media-type") != XHTML:
            lost.add("page that is a picture", path)
        elif "nav" not in item.get("properties", "").split():
            root = _prepare(package.parse(path), path, language)
            choose_alternatives(root)
            formulas.read(root)
            footnotes.link(root, path)
            apply_conventions(root, bold, has_linked_notes=True)
            if path in aside:
                root.set("data-aside", "")
            pictures.name_images(root, posixpath.dirname(path))
            outline.find_headings(root, path)
            blocks += read_blocks(root, lost)
    footnotes.unlink_missing(blocks)
    outline.correct_levels(blocks)
    return manuscript(
        blocks,
        file.name,
        "epub",
        pictures.read,
        lost,
        title=package.about("title")[0],
        authors=", ".join(package.about("creator")),
        subject=package.about("subject")[0],
        licence=package.about("rights")[0],
        language=language,
        source_url=web_address(package.about("source")[0]),
        original=file.data,
    )


def _locked_files(package: EpubPackage) -> set[str]:
    if not package.source.find("META-INF/encryption.xml"):
        return set()
    return {unquote(uri) for uri in package.parse("META-INF/encryption.xml").xpath("//@URI")}


def _files_set_aside(package: EpubPackage) -> set[str]:
    """The whole files that the guide of an EPUB 2 calls a cover, an index or the like."""
    paths = set()
    for reference in package.root.iter("{*}reference"):
        href = reference.get("href", "")
        if reference.get("type") in ASIDE and "#" not in href:
            paths.add(package.locate(href))
    return paths


def _bold_classes(package: EpubPackage) -> set[str]:
    paths = [path for path in package.source.names if path.endswith(".css")]
    stylesheets = [package.source.read(path, MAX_TEXT_BYTES) for path in paths]
    return bold_classes(b"}".join(stylesheets).decode(errors="replace"))


def _prepare(root: Element, path: str, language: str) -> Element:
    """Plain HTML, in which each block knows its origin."""
    root.set("data-place", path)
    root.set("lang", root.get("lang") or language)
    for number, element in enumerate(elements(root)):
        if element.tag.rpartition("}")[2] in BLOCK_TAGS:
            element.set("data-origin", f"{path}#{number}")
    for element in drop_namespaces(root).xpath("//svg[count(*) = 1][image]"):
        element.tag = "img"  # The usual way to fill a page with a picture.
        element.set("src", element[0].xpath("string(@*[local-name()='href'])"))
        del element[0]
    return root


def _table_of_contents(package: EpubPackage) -> dict[str, list[ContentsEntry]]:
    """The entries by the file that they point into. Where a book has both kinds of table, the fuller one counts."""
    tables = [_entries(package, path) for path in package.tables_of_contents()]
    by_file: dict[str, list[ContentsEntry]] = {}
    for entry in max(tables, key=len, default=[]):
        by_file.setdefault(entry.file, []).append(entry)
    return by_file


def _entries(package: EpubPackage, path: str) -> list[ContentsEntry]:
    root = drop_namespaces(package.parse(path))
    navs = list(root.iter("nav"))
    contents = [nav for nav in navs if "toc" in roles(nav)] or navs
    entries = []
    for link in contents[0].iter("a") if contents else root.iter("navPoint"):
        title = words(link if link.tag == "a" else link.find("navLabel"))
        href = link.xpath("string(@href | content/@src)")
        depth = len(link.xpath("ancestor::li | ancestor-or-self::navPoint"))
        if title and href:
            target_id = unquote(href.partition("#")[2])
            entries.append(ContentsEntry(title, depth or 1, package.locate(href, path), target_id))
    return entries
