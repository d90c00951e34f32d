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
from retrieval.readers.markup import MAX_TEXT_BYTES, Element, open_package, parse_html, parse_xml, remove, words
from retrieval.readers.omml import OMML, to_mathml
from retrieval.readers.pictures import Pictures
from retrieval.readers.structure import Manuscript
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
""" + "".join(f"p.EnrichHeading{level} => h{level}:fresh\n" for level in range(1, 7))
# Looks that mammoth would spend most of its time parsing, only to ignore them.
_LOOKS = (
    "rFonts lang sz szCs color spacing jc ind shd proofErr tcBorders tblBorders tcW tcMar noProof kern bCs iCs tabs"
)


class Package:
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
        return [each for each in found if next(each.iterancestors(f"{W}p", f"{W}tbl"), None) is None]


def read_word(data: bytes, name: str) -> Manuscript:
    package = Package(data, name)
    pictures, lost = Pictures(package.source.read), Counter[str]()
    for kind, what in ("chart", "chart"), ("relIds", "SmartArt diagram"), ("commentReference", "comment"):
        lost.update(what for _ in package.root.iter(f"{{*}}{kind}"))
    lost.update("drawn shape" for shape in package.root.iter("{*}wsp") if shape.find(".//{*}txbx") is None)
    lost.update("linked picture" for _ in package.root.xpath("//*[local-name()='blip'][@*[local-name()='link']]"))
    styles = package.part("word/styles.xml")
    mark_headings(package.root, styles)
    formulas = _mark_up(package)
    root = parse_html(_convert(package, pictures), name)
    origin = "0"  # A text box has none of its own, and follows the paragraph that anchors it.
    for element in root.xpath("/html/body/*"):
        origin = [origin, *element.xpath(".//a[starts-with(@id, 'origin-')]/@id")][-1].removeprefix("origin-")
        element.set("data-origin", origin)
    _continue_lists(root, package)
    for mark in root.xpath("//a[starts-with(@id, 'formula-')]"):
        mark.tag = "math"
        mark.append(formulas.pop(mark.get("id"), etree.Element("mrow")))
    for back in root.xpath("//li//a[contains(@href, 'note-ref-')]"):
        remove(back)
    for aside in root.xpath("//*[@class='aside' or @class='title'] | //ol[li[contains(@id, 'note-')]]"):
        aside.set("data-aside", "")
    apply_conventions(root)
    core = package.part("docProps/core.xml")
    about = {
        # The title in a file's properties is often left over from its template.
        "title": words(root.find(".//h1[@class='title']")),
        "authors": words(core.find("{*}creator")),
        "language": styles.xpath("string(//w:rPrDefault//w:lang/@w:val)", namespaces=NAMESPACES),
    }
    book = manuscript(read_blocks(root, lost), name, "word", pictures.read, lost, **about)
    book.original = data
    return book


def _mark_up(package: Package) -> dict[str, Element]:
    """Bookmark each block and formula, since bookmarks come through mammoth. Returns the formulas."""

    def bookmark(name: str) -> Element:
        return etree.Element(f"{W}bookmarkStart", {f"{W}id": "0", f"{W}name": name})

    for number, block in enumerate(package.blocks()):
        filled = (p for p in block.iter(f"{W}p") if next(p.iter("{*}t", f"{W}drawing", f"{W}pict"), None) is not None)
        if (paragraph := next(filled, None)) is not None:
            paragraph.append(bookmark(f"origin-{number}"))
    etree.strip_tags(package.root, f"{OMML}oMathPara")
    formulas = {}
    for number, formula in enumerate(list(package.root.iter(f"{OMML}oMath"))):
        formulas[f"formula-{number}"] = to_mathml(formula)
        formula.addprevious(bookmark(f"formula-{number}"))
        remove(formula)
    for hidden in package.root.xpath("//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]", namespaces=NAMESPACES):
        remove(hidden)
    etree.strip_elements(package.root, *(W + tag for tag in _LOOKS.split()))
    return formulas


def _continue_lists(root: Element, package: Package) -> None:
    """Word numbers on after a picture or a remark between two items. mammoth starts again."""
    counts: Counter[str] = Counter()
    numbers = {}
    for at, block in enumerate(package.blocks()):
        item = block.find("w:pPr/w:numPr/w:numId", NAMESPACES)
        if item is not None and not item.xpath("../w:ilvl[@w:val != '0']", namespaces=NAMESPACES):
            counts[listed := item.get(f"{W}val", "")] += 1
            numbers[f"origin-{at}"] = counts[listed]
    for each in root.xpath("/html/body/ol"):
        if (start := numbers.get(each.xpath("string(li[1]//a[starts-with(@id, 'origin-')]/@id)"), 1)) > 1:
            each.set("start", str(start))


def _convert(package: Package, pictures: Pictures) -> str:
    def embed(image: Any) -> dict[str, str]:
        with image.open() as file:
            return {"src": pictures.embed(file.read())}

    marked = io.BytesIO()
    with zipfile.ZipFile(marked, "w") as archive:
        for path in package.source.members:
            # Parsing here keeps entities and deep nesting away from mammoth's parser.
            is_xml = path.endswith((".xml", ".rels")) and not path.startswith("customXml")
            part = package.root if path == package.path else package.part(path) if is_xml else None
            if part is not None:
                etree.strip_tags(part, f"{W}fldSimple", f"{W}dir", f"{W}bdo")  # mammoth would drop their words.
            archive.writestr(path, package.source.read(path) if part is None else etree.tostring(part))
    try:
        return mammoth.convert_to_html(
            marked,
            style_map=_STYLE_MAP,
            convert_image=mammoth.images.img_element(embed),
            include_embedded_style_map=False,
        ).value
    except (KeyError, ValueError, OSError, AttributeError, ExpatError, RecursionError) as error:
        raise InputError(f"{package.source.label} is damaged: {error}") from error
