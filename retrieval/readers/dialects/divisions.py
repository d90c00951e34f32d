"""What divisions, captions and titles mean, once the page is a tree."""

import re

from lxml import etree

from retrieval.readers.blocks import HEADINGS
from retrieval.readers.dialects.cross_references import kind_of
from retrieval.readers.dialects.figures import caption_picture, find_picture
from retrieval.readers.dialects.labels import add_label
from retrieval.readers.dialects.page import MarkdownPage
from retrieval.readers.markup import Element, contains, remove, replace, words
from retrieval.text.plain import word_set

_ASIDE = word_set("exercise exercises solution answer")
_TABLE_CAPTION = re.compile(r"(?:Table)?: +(?:\(\\?#(tab:[\w/-]+)\) *)?")
_PART = re.compile(r"\((?:PART\\?\*?|APPENDIX)\) *")


def shape(root: Element, page: MarkdownPage) -> None:
    """Make figures and tables of what the dialects write as such, and drop what the book does not show."""
    for division in root.xpath(".//div[@data-division]"):
        if _is_hidden(division):
            page.lost.add("division that the book hides on the web", division.get("data-place", ""), division)
            remove(division)
    for image in list(root.iter("img")):
        find_picture(image, page)
        caption_picture(image, page)
    for table in list(root.iter("table")):
        _caption_table(table)
    for division in reversed(root.xpath(".//div[@data-division]")):
        _shape_division(division)
    for gate in root.xpath(".//div[@data-gate='start'][@data-aside]"):
        _set_aside_until_end(gate)
    for listing in list(root.iter("listing")):
        _caption_listing(listing)
    for heading in root.iter("h1"):
        part = _PART.match(heading.text or "")
        if part:
            heading.text = (heading.text or "")[part.end() :]
            heading.set("data-aside", "")


def _set_aside_until_end(gate: Element) -> None:
    """MyST's `{exercise-start}` and `{solution-start}` reach to their `-end`, if they have one."""
    inside: list[Element] = []
    for sibling in gate.getparent().itersiblings():
        if sibling.find("div[@data-gate]") is not None:
            for element in inside:
                element.set("data-aside", "")
            return
        inside.append(sibling)


def _caption_listing(listing: Element) -> None:
    """The Rust book's `<Listing caption="…">`. In HTML, that tag would make all that follows preformatted."""
    listing.tag = "div"
    caption = etree.SubElement(listing, "p", {"data-aside": ""})
    caption.text = listing.get("caption", "").replace("`", "")


def _is_hidden(division: Element) -> bool:
    names = division.get("data-division", "").split()
    when = division.get("data-when-format", "")
    unless = division.get("data-unless-format", "")
    applies = (not when or when.startswith("html")) and not unless.startswith("html")
    return "hidden" in names or ("content-hidden" in names and applies) or ("content-visible" in names and not applies)


def _caption_table(table: Element) -> None:
    """Pandoc's caption is a paragraph beside the table that begins with a colon."""
    holder = table.getparent()
    if holder.get("data-origin") is None:
        return
    for neighbour in (holder.getnext(), holder.getprevious()):
        paragraph = None if neighbour is None else neighbour.find("p")
        mark = paragraph is not None and _TABLE_CAPTION.match(paragraph.text or "")
        if neighbour is None or paragraph is None or not mark:
            continue
        paragraph.tag = "caption"
        paragraph.text = (paragraph.text or "")[mark.end() :]
        table.insert(0, paragraph)
        if mark[1]:
            add_label(table, mark[1])
        if neighbour is holder.getnext():
            holder.set("data-origin", neighbour.get("data-origin", ""))
        return


def _shape_division(division: Element) -> None:
    names = division.get("data-division", "").split()
    kind = division.get("data-kind") or kind_of(division.get("data-label", ""))
    if "list-table" in names:
        _list_as_table(division)
    if kind == "figure" and division.get("data-labels", "") + division.get("data-kind", ""):
        _as_figure(division)
    elif kind == "table" and contains(division, "table"):
        _as_table(division)
    elif kind in _ASIDE or _ASIDE.intersection(names):
        division.set("data-aside", "")
    is_box = kind not in ("", "section") or any(name.startswith(("callout", "panel-tabset")) for name in names)
    if is_box:
        _headings_as_titles(division)


def _headings_as_titles(box: Element) -> None:
    """A heading in a box or a set of tabs opens no section. The first may be the title of the box itself."""
    headings = list(box.iter(*HEADINGS))
    title = box.find("header")
    for heading in headings:
        heading.tag = "header"
    if headings and title is not None and not words(title) and words(box).startswith(words(headings[0])):
        remove(headings[0])
        replace(title, headings[0])


def _closing_paragraph(division: Element) -> Element | None:
    """The last paragraph of a figure or a table is its caption. Nothing may be inserted inside either."""
    for inner in division.iterdescendants("div"):
        inner.attrib.pop("data-origin", None)
    paragraphs = [paragraph for paragraph in division.xpath("p | div/p") if not contains(paragraph, "img")]
    return paragraphs[-1] if paragraphs else None


def _as_figure(division: Element) -> None:
    caption = _closing_paragraph(division)
    division.tag = "figure"
    if not contains(division, "img"):
        division.set("data-aside", "")
    if caption is not None:
        caption.tag = "figcaption"
        division.append(caption)


def _as_table(division: Element) -> None:
    table = next(division.iter("table"))
    closing = _closing_paragraph(division)
    title = division.find("header")
    caption = title if words(title) else closing
    if caption is not None and caption not in table.iterancestors():
        caption.tag = "caption"
        table.insert(0, caption)
    labels = division.attrib.pop("data-labels", "")
    if labels:
        add_label(table, labels)


def _list_as_table(division: Element) -> None:
    for rows in division.findall("ul"):
        rows.tag = "table"
        for row in rows.findall("li"):
            row.tag = "tr"
            for cell in row.findall("ul/li"):
                cell.tag = "td"
                row.append(cell)
            for emptied in row.findall("ul"):
                remove(emptied)


def _block_after(title: Element) -> Element | None:
    """The next element in the same box, without the wrappers that hold origins."""
    holder = title.getparent()
    following = title.getnext()
    if following is None and holder.get("data-division") is None:
        following = holder.getnext()
    while following is not None and following.tag == "div":
        following = following[0] if len(following) else following.getnext()
    return following


def run_in_titles(root: Element) -> None:
    """A box's title opens its first paragraph. Alone in bold, it would be taken for a heading."""
    for title in root.xpath(".//*[@data-division]//header"):
        if not words(title):
            remove(title)
            continue
        paragraph = _block_after(title)
        if paragraph is None or paragraph.tag != "p":
            title.tag = "p"
            continue
        remove(title)
        title.tag = "strong"
        line_break = etree.Element("br")
        line_break.tail = paragraph.text
        paragraph.text = None
        paragraph[:0] = [title, line_break]
