"""Where pictures go in an author's Word file. Importing this module imports lxml."""

from lxml import etree

from assignment.book_export.captions import is_caption_of
from assignment.book_export.sequence import Anchor
from assignment.book_export.splice import Splice
from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import NAMESPACES, W

_SHOWN = ".//w:t[normalize-space()] | .//w:drawing | .//w:pict | .//w:object | .//*[local-name()='oMath']"
_NOT_FREE = (
    "w:pPr/w:framePr | w:pPr/w:pageBreakBefore | w:pPr/w:sectPr | .//w:drawing | .//w:pict"
    " | .//w:br[@w:type='page' or @w:type='column'] | parent::*[not(self::w:body)]"
)
_BREAKS = ".//w:br[@w:type='page' or @w:type='column'][not(ancestor::w:del or ancestor::w:txbxContent)]"


def last_element(blocks: list[Element], anchor: Anchor) -> Element:
    """The paragraph or table that the anchor's pictures follow: its own, or its figure's caption."""
    last = int(anchor.origin)
    end = int(anchor.next_origin) if anchor.next_origin else len(blocks)
    for number in range(last + 1, end):
        text = "".join(blocks[number].xpath(".//w:t/text()", namespaces=NAMESPACES))
        if is_caption_of(anchor, text):
            last = number
        elif text.strip():
            break
    return blocks[last]


def is_free_paragraph(element: Element) -> bool:
    """Whether it is a paragraph of the main text that holds no drawing and begins no page."""
    return element.tag == f"{W}p" and not element.xpath(_NOT_FREE, namespaces=NAMESPACES)


def take_breaks(document: Splice, element: Element) -> str:
    """Remove the page or section break that ends an element. Returns a paragraph that holds it, or nothing."""
    page_breaks = ""
    for page_break in _closing_breaks(element):
        document.remove(page_break)
        page_breaks += f'<w:r><w:br w:type="{page_break.get(f"{W}type")}"/></w:r>'
    settings = ""
    section_break = element.find("w:pPr/w:sectPr", NAMESPACES)
    if section_break is not None:
        markup = etree.tostring(section_break, encoding="unicode", with_tail=False)
        settings = f"<w:pPr>{markup}</w:pPr>"
        document.remove(section_break)
    return f"<w:p>{settings}{page_breaks}</w:p>" if page_breaks or settings else ""


def section_of(element: Element) -> Element:
    """The settings of the page that an element is on. Word keeps them at the end of each section."""
    found = element.xpath("(self::w:sectPr | w:pPr/w:sectPr | following::w:sectPr[1])[1]", namespaces=NAMESPACES)
    return found[0] if found else etree.Element("missing")


def _closing_breaks(element: Element) -> list[Element]:
    """The page and column breaks that nothing follows in their paragraph."""
    if element.tag != f"{W}p":
        return []
    breaks: list[Element] = []
    for found in element.xpath(f"{_SHOWN} | {_BREAKS}", namespaces=NAMESPACES):
        if found.tag == f"{W}br":
            breaks.append(found)
        else:
            breaks = []
    return breaks
