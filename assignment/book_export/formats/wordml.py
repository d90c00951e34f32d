"""Sanitised HTML as the paragraphs, lists, tables and formulas of a Word document."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from assignment.book_export.formats.word_links import OFFICE
from assignment.book_export.formats.word_lists import ListNumbering
from assignment.book_export.formats.word_runs import BOLD, LINE_BREAK, SMALL_PRINT, paragraph, ruby, run
from assignment.book_export.text_direction import part_direction
from assignment.book_export.xhtml import web_link
from retrieval.formulas import OMML, mathml_to_omml
from retrieval.readers.markup import Element, parse_html
from retrieval.readers.structure import Block

# In the order that Word's schema demands.
_LOOKS = {
    "code": '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>',
    "strong": BOLD,
    "em": "<w:i/><w:iCs/>",
    "s": "<w:strike/>",
    "rt": '<w:sz w:val="11"/>',
    "small": SMALL_PRINT,
    "u": '<w:u w:val="single"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
}
_IMPLIED = {"th": "strong", "dt": "strong", "pre": "code"}
_STYLES = {"blockquote": "Quote", "caption": "Caption", "dd": "ListContinue", "pre": "NoSpacing"}
_BLOCKS = {"p", "ul", "ol", "li", "dl", "dt", "table", *_STYLES}
_MOST_SPANNED = 63
_TABLE_TWIPS = 8640


@dataclass(frozen=True)
class _Formatting:
    """What an element inherits from those around it."""

    rtl: bool
    style: str = ""
    looks: frozenset[str] = frozenset()  # keys of `_LOOKS`
    depth: int = 0  # how many lists are around it

    def inside(self, element: Element) -> "_Formatting":
        looks = self.looks | {_IMPLIED.get(element.tag, element.tag)}
        rtl = self.rtl
        if element.get("dir"):
            rtl = element.get("dir") == "rtl"
        elif element.tag == "pre":
            rtl = False
        return _Formatting(rtl, _STYLES.get(element.tag, self.style), looks, self.depth)


class BlockConverter:
    """Converts the blocks of a book that runs in `direction`.

    `link` gives a web address its id. `mark` gives the runs of a footnote's mark by the note's key, or nothing.
    """

    def __init__(
        self, direction: str, numbering: ListNumbering, link: Callable[[str], str], mark: Callable[[str], str]
    ) -> None:
        self._direction = direction
        self._numbering = numbering
        self._link = link
        self._mark = mark

    def convert(self, block: Block, flow: str = "") -> str:
        """`flow` has settings for the first paragraph, on where a page may end."""
        body = parse_block(block.html)
        style = "FootnoteText" if block.kind == "note" else ""
        if block.kind == "heading":
            style = f"Heading{block.level}"
        text = "".join(body.xpath(".//text()[not(ancestor::math)]"))
        return self._paragraphs(body, _Formatting(self.is_rtl(text), style), flow)

    def runs(self, html: str, rtl: bool, small: bool = False) -> str:
        """Inline markup, such as a caption's."""
        return self._inline(parse_block(html), _Formatting(rtl, looks=frozenset(["small"] if small else [])))

    def is_rtl(self, text: str) -> bool:
        return part_direction(text, self._direction) == "rtl"

    def _paragraphs(self, element: Element, formatting: _Formatting, marker: str = "") -> str:
        """An element's content. `marker` is a list item's bullet or number, which only its first paragraph gets."""
        formatting = formatting.inside(element)
        opening = element.text or ""
        runs = _text(opening if element.tag == "pre" else opening.lstrip(), formatting)
        xml = ""
        for child in element:
            if child.tag not in _BLOCKS and not _is_displayed(child):
                runs += self._inline(child, formatting) + _text(child.tail, formatting)
                continue
            if runs or (marker and child.tag in ("table", "ul", "ol")):
                xml += paragraph(runs, formatting.style, marker, rtl=formatting.rtl)
                marker = ""
            if _is_displayed(child):
                formula = f'<m:oMathPara xmlns:m="{OMML[1:-1]}">{mathml_to_omml(child)}</m:oMathPara>'
                xml += paragraph(formula, formatting.style, marker)
                marker = ""
            elif child.tag == "table":
                xml += self._table(child, _Formatting(formatting.rtl).inside(child))
            elif child.tag in ("ul", "ol"):
                xml += self._list(child, formatting.inside(child))
            else:
                xml += self._paragraphs(child, formatting, marker)
                marker = ""
            runs = _text((child.tail or "").lstrip(), formatting)
        if runs or marker:
            xml += paragraph(runs, formatting.style, marker, rtl=formatting.rtl)
        return xml

    def _inline(self, element: Element, formatting: _Formatting) -> str:
        if element.tag == "br":
            return LINE_BREAK
        if element.tag == "math":
            return mathml_to_omml(element)
        formatting = formatting.inside(element)
        if element.tag == "ruby":
            return self._ruby(element, formatting)
        href = element.get("href", "")
        if href.startswith("#"):
            return self._mark(href.removeprefix("#")) or _text(element.text, formatting)
        if href:
            formatting = replace(formatting, looks=formatting.looks | {"u"})
        runs = _text(element.text, formatting)
        for child in element:
            runs += self._inline(child, formatting) + _text(child.tail, formatting)
        if href:
            return f'<w:hyperlink xmlns:r="{OFFICE}" r:id="{self._link(web_link(href))}">{runs}</w:hyperlink>'
        return runs

    def _ruby(self, element: Element, formatting: _Formatting) -> str:
        """Each reading stands over the text since the one before."""
        xml = ""
        base = _text(element.text, formatting)
        for child in element:
            if child.tag == "rt":
                xml += ruby(base, self._inline(child, formatting))
                base = ""
            else:
                base += self._inline(child, formatting)
            base += _text(child.tail, formatting)
        return xml + base

    def _list(self, element: Element, formatting: _Formatting) -> str:
        marker = self._numbering.begin(element, formatting.depth, element.get("start", ""))
        in_item = replace(formatting, style="ListParagraph", depth=formatting.depth + 1)
        xml = ""
        for item in element:
            if item.tag in ("ul", "ol"):  # Older markup nests a list beside the items.
                xml += self._list(item, in_item)
                continue
            if item.get("value"):
                marker = self._numbering.begin(element, formatting.depth, item.get("value", ""))
            xml += self._paragraphs(item, in_item, marker)
        return xml

    def _table(self, table: Element, formatting: _Formatting) -> str:
        rows = ""
        columns = 1
        spanning: dict[int, tuple[int, int]] = {}
        for row in table.xpath("tr | thead/tr | tbody/tr | tfoot/tr"):
            cells, width = self._cells(row, spanning, formatting)
            columns = max(columns, width)
            if cells:
                header = "<w:trPr><w:tblHeader/></w:trPr>" if row.xpath("name(..)") == "thead" else ""
                rows += f"<w:tr>{header}{cells}</w:tr>"
        caption = "".join(self._paragraphs(element, formatting) for element in table.findall("caption"))
        if not rows:
            return caption
        grid = f'<w:gridCol w:w="{_TABLE_TWIPS // columns}"/>' * columns
        direction = "<w:bidiVisual/>" if formatting.rtl else ""
        settings = f'<w:tblPr><w:tblStyle w:val="TableGrid"/>{direction}<w:tblW w:w="5000" w:type="pct"/></w:tblPr>'
        # Word joins tables that touch, and a cell must end with a paragraph.
        return f"{caption}<w:tbl>{settings}<w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl><w:p/>"

    def _cells(self, row: Element, spanning: dict[int, tuple[int, int]], formatting: _Formatting) -> tuple[str, int]:
        """A row's cells, and how many columns they take.

        `spanning` has, by column, the width and remaining height of cells from the rows above. It is updated.
        """
        xml = ""
        column = 0
        waiting = deque(row)
        while waiting or column in spanning:
            if column in spanning:
                width, height = spanning.pop(column)
                merge = "<w:vMerge/>"
                content = ""
            else:
                cell = waiting.popleft()
                width = span_of(cell, "colspan")
                height = span_of(cell, "rowspan")
                merge = '<w:vMerge w:val="restart"/>' if height > 1 else ""
                content = self._paragraphs(cell, formatting)
            if height > 1:
                spanning[column] = (width, height - 1)
            settings = f'<w:tcPr><w:gridSpan w:val="{width}"/>{merge}</w:tcPr>'
            xml += f"<w:tc>{settings}{content or '<w:p/>'}</w:tc>"
            column += width
        return xml, column


def parse_block(html: str) -> Element:
    return next(parse_html(f"<body>{html}</body>", "The book").iter("body"))


def _text(text: str | None, formatting: _Formatting) -> str:
    if not text:
        return ""
    looks = formatting.looks
    if "sup" in looks:
        looks = looks - {"sub"}
    return run(text, "".join(xml for tag, xml in _LOOKS.items() if tag in looks), formatting.rtl)


def _is_displayed(element: Element) -> bool:
    """A formula on a line of its own. It gets a paragraph too, or some programs drop the words beside it."""
    return element.tag == "math" and element.get("display") == "block"


def span_of(cell: Element, attribute: str) -> int:
    """How many rows or columns a cell takes."""
    value = cell.get(attribute, "").strip()[:6]
    return min(_MOST_SPANNED, max(1, int(value))) if value.isdecimal() else 1
