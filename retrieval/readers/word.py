"""Word files, through mammoth. A block's origin is the number of its last paragraph or table."""

import io
import zipfile
from collections import Counter
from typing import Any
from xml.parsers.expat import ExpatError

import mammoth
from lxml import etree

from enrich_site.errors import InputError
from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import (
    MAX_TEXT_BYTES,
    Element,
    contains,
    is_inside,
    open_package,
    parse_html,
    parse_xml,
    remove,
    words,
)
from retrieval.readers.omml import OMML, to_mathml
from retrieval.readers.pictures import PictureFiles
from retrieval.readers.structure import BookFile, Manuscript
from retrieval.readers.word_headings import NAMESPACES, W, mark_headings

_STYLE_MAP = """
p[style-name='Title'] => h1.title:fresh
p[style-name='Subtitle'] => p.aside:fresh
p[style-name^='toc'] => p.aside:fresh
p[style-name^='index'] => p.aside:fresh
p[style-name='table of figures'] => p.aside:fresh
p[style-name='Bibliography'] => p.aside:fresh
p[style-name='Author'] => p.aside:fresh
p[style-name='Date'] => p.aside:fresh
p[style-name='Caption'] => figcaption:fresh
p[style-name='Image Caption'] => figcaption:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
r[style-name='Emphasis'] => em
p.EnrichHeading1 => h1:fresh
p.EnrichHeading2 => h2:fresh
p.EnrichHeading3 => h3:fresh
p.EnrichHeading4 => h4:fresh
p.EnrichHeading5 => h5:fresh
p.EnrichHeading6 => h6:fresh
"""
# {element that is not read: what the import report calls it}
_NOT_KEPT = {"chart": "chart", "relIds": "SmartArt diagram", "commentReference": "comment"}
# Looks that mammoth would spend most of its time parsing, only to ignore them.
_LOOKS = (
    "rFonts lang sz szCs color spacing jc ind shd proofErr tcBorders tblBorders tcW tcMar noProof kern bCs iCs tabs"
)


class WordPackage:
    """A Word file's archive and its main part."""

    def __init__(self, data: bytes, name: str) -> None:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(f"{name} has a password, or is in Word's old format. Save it as a plain .docx.")
        self.source = open_package(data, name)
        main = "string(//*[substring-after(@Type, 'relationships/') = 'officeDocument']/@Target)"
        self.path = self.part("_rels/.rels").xpath(main).lstrip("/")
        self.root = self.part(self.path)
        if self.root.find(f"{W}body") is None:
            raise InputError(f"{name} is not a Word document. In Word, save it as “Word Document (.docx)”.")

    def part(self, path: str) -> Element:
        """A missing part reads as an empty one."""
        if not self.source.find(path):
            return etree.Element("missing")
        return parse_xml(self.source.read(path, MAX_TEXT_BYTES), f"{self.source.label}: {path}")

    def blocks(self) -> list[Element]:
        """The paragraphs and tables that origins count."""
        found = self.root.iter(f"{W}p", f"{W}tbl")
        return [element for element in found if not is_inside(element, f"{W}p", f"{W}tbl")]


def read(file: BookFile) -> Manuscript:
    package = WordPackage(file.data, file.name)
    pictures = PictureFiles(package.source.read)
    lost = _count_lost(package.root)
    styles = package.part("word/styles.xml")

    # Bookmarks come through mammoth, so they carry what it would lose.
    mark_headings(package.root, styles)
    _bookmark_blocks(package)
    formulas = _bookmark_formulas(package.root)
    _remove_unread(package.root)
    root = parse_html(_convert(package, pictures), file.name)
    _set_origins(root)
    _continue_lists(root, package)
    _restore_formulas(root, formulas)
    _set_aside(root)
    apply_conventions(root)

    # The title in a file's properties is often left over from its template.
    title = words(root.find(".//h1[@class='title']"))
    authors = words(package.part("docProps/core.xml").find("{*}creator"))
    language = styles.xpath("string(//w:rPrDefault//w:lang/@w:val)", namespaces=NAMESPACES)
    return manuscript(
        read_blocks(root, lost),
        file.name,
        "word",
        pictures.read,
        lost,
        title=title,
        authors=authors,
        language=language,
        original=file.data,
    )


def _count_lost(document: Element) -> Counter[str]:
    lost: Counter[str] = Counter()
    for tag, description in _NOT_KEPT.items():
        for _ in document.iter(f"{{*}}{tag}"):
            lost[description] += 1
    for shape in document.iter("{*}wsp"):
        if not contains(shape, "{*}txbx"):
            lost["drawn shape"] += 1
    for _ in document.xpath("//*[local-name()='blip'][@*[local-name()='link']]"):
        lost["linked picture"] += 1
    return lost


def _bookmark(name: str) -> Element:
    return etree.Element(f"{W}bookmarkStart", {f"{W}id": "0", f"{W}name": name})


def _bookmark_blocks(package: WordPackage) -> None:
    """Put each block's number in its first paragraph that is not empty."""
    for number, block in enumerate(package.blocks()):
        for paragraph in block.iter(f"{W}p"):
            if contains(paragraph, "{*}t", f"{W}drawing", f"{W}pict"):
                paragraph.append(_bookmark(f"origin-{number}"))
                break


def _bookmark_formulas(document: Element) -> dict[str, Element]:
    """Replace each formula by a bookmark, and return their MathML by bookmark."""
    etree.strip_tags(document, f"{OMML}oMathPara")
    formulas = {}
    for number, formula in enumerate(list(document.iter(f"{OMML}oMath"))):
        name = f"formula-{number}"
        formulas[name] = to_mathml(formula)
        formula.addprevious(_bookmark(name))
        remove(formula)
    return formulas


def _remove_unread(document: Element) -> None:
    hidden_runs = "//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"
    for run in document.xpath(hidden_runs, namespaces=NAMESPACES):
        remove(run)
    looks = [W + tag for tag in _LOOKS.split()]
    etree.strip_elements(document, *looks)


def _convert(package: WordPackage, pictures: PictureFiles) -> str:
    """The HTML of the document as it has been changed."""

    def embed(image: Any) -> dict[str, str]:
        with image.open() as file:
            return {"src": pictures.embed(file.read())}

    changed_file = io.BytesIO()
    with zipfile.ZipFile(changed_file, "w") as archive:
        for path in package.source.members:
            archive.writestr(path, _part_for_mammoth(package, path))
    try:
        return mammoth.convert_to_html(
            changed_file,
            style_map=_STYLE_MAP,
            convert_image=mammoth.images.img_element(embed),
            include_embedded_style_map=False,
        ).value
    except (KeyError, ValueError, OSError, AttributeError, ExpatError, RecursionError) as error:
        raise InputError(f"{package.source.label} is damaged: {error}") from error


def _part_for_mammoth(package: WordPackage, path: str) -> bytes:
    if path == package.path:
        part = package.root
    elif path.endswith((".xml", ".rels")) and not path.startswith("customXml"):
        part = package.part(path)  # Parsing here keeps entities and deep nesting away from mammoth's parser.
    else:
        return package.source.read(path)
    etree.strip_tags(part, f"{W}fldSimple", f"{W}dir", f"{W}bdo")  # mammoth would drop their words.
    return etree.tostring(part)


def _set_origins(root: Element) -> None:
    origin = "0"  # A text box has none of its own, and follows the paragraph that anchors it.
    for element in root.xpath("/html/body/*"):
        bookmarks = element.xpath(".//a[starts-with(@id, 'origin-')]/@id")
        if bookmarks:
            origin = bookmarks[-1].removeprefix("origin-")
        element.set("data-origin", origin)


def _continue_lists(root: Element, package: WordPackage) -> None:
    """Word numbers on after a picture or a remark between two items. mammoth starts again."""
    items_in_list: Counter[str] = Counter()
    number_by_bookmark = {}
    for index, block in enumerate(package.blocks()):
        numbering = block.find("w:pPr/w:numPr/w:numId", NAMESPACES)
        if numbering is None or numbering.xpath("../w:ilvl[@w:val != '0']", namespaces=NAMESPACES):
            continue  # Not an item of a top-level list.
        list_id = numbering.get(f"{W}val", "")
        items_in_list[list_id] += 1
        number_by_bookmark[f"origin-{index}"] = items_in_list[list_id]
    for numbered_list in root.xpath("/html/body/ol"):
        first_bookmark = numbered_list.xpath("string(li[1]//a[starts-with(@id, 'origin-')]/@id)")
        start = number_by_bookmark.get(first_bookmark, 1)
        if start > 1:
            numbered_list.set("start", str(start))


def _restore_formulas(root: Element, formulas: dict[str, Element]) -> None:
    for bookmark in root.xpath("//a[starts-with(@id, 'formula-')]"):
        bookmark.tag = "math"
        bookmark.append(formulas.pop(bookmark.get("id"), etree.Element("mrow")))


def _set_aside(root: Element) -> None:
    """The title, the styles that `_STYLE_MAP` sets aside and the notes are not teaching text."""
    for link_back in root.xpath("//li//a[contains(@href, 'note-ref-')]"):
        remove(link_back)
    for element in root.xpath("//*[@class='aside' or @class='title'] | //ol[li[contains(@id, 'note-')]]"):
        element.set("data-aside", "")
