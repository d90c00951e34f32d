"""Sanitised HTML as the paragraphs, lists, tables and formulas of a Word document."""

from collections import deque
from collections.abc import Callable
from html import escape

from django.utils.encoding import iri_to_uri

from retrieval.readers.markup import Element, parse_html
from retrieval.readers.omml import OMML, SHAPES
from retrieval.readers.structure import Block

# In the order that Word's schema demands.
_LOOKS = {
    "code": '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>',
    "strong": "<w:b/>",
    "em": "<w:i/>",
    "s": "<w:strike/>",
    "u": '<w:u w:val="single"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
}
_IMPLIED = {"th": "strong", "dt": "strong", "pre": "code", "a": "u"}
_STYLES = {"blockquote": "Quote", "caption": "Caption", "dd": "ListContinue", "pre": "NoSpacing"}
_BLOCKS = {"p", "ul", "ol", "li", "dl", "dt", "table", *_STYLES}
_NUMBER_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_FIRST_LIST = 100  # above the ids of the template's own lists
_DEEPEST_LEVEL = 8
_HIGHEST_START = 32767
_MOST_SPANNED = 63
_TABLE_TWIPS = 8640


def run(text: str, looks: str = "") -> str:
    """A stretch of text, in Word's sense of the word. `looks` is the XML of its formatting."""
    if not text:
        return ""
    properties = f"<w:rPr>{looks}</w:rPr>" if looks else ""
    content = escape(text, quote=False).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    return f'<w:r>{properties}<w:t xml:space="preserve">{content}</w:t></w:r>'


def paragraph(runs: str, style: str = "", settings: str = "") -> str:
    style = f'<w:pStyle w:val="{escape(style)}"/>' if style else ""
    return f"<w:p><w:pPr>{style}{settings}</w:pPr>{runs}</w:p>"


class BlockConverter:
    """Converts blocks, and collects the numbering that their lists need. `link` gives a web address its id."""

    def __init__(self, link: Callable[[str], str]) -> None:
        self._link = link
        self.list_shapes: list[str] = []
        self.lists: list[str] = []
        self._shape_ids: dict[str, int] = {}

    def convert(self, block: Block) -> str:
        body = next(parse_html(f"<body>{block.html}</body>", "The book").iter("body"))
        style = f"Heading{block.level}" if block.kind == "heading" else ""
        return self._paragraphs(body, style)

    def _paragraphs(
        self, element: Element, style: str = "", looks: frozenset[str] = frozenset(), depth: int = 0, marker: str = ""
    ) -> str:
        """An element's content. `looks` are keys of `_LOOKS`, and `depth` counts the lists around it.

        `marker` is a list item's bullet or number, which only its first paragraph gets.
        """
        style = _STYLES.get(element.tag, style)
        looks = looks | {_IMPLIED.get(element.tag, "")}
        opening = element.text or ""
        runs = self._text(opening if element.tag == "pre" else opening.lstrip(), looks)
        xml = ""
        for child in element:
            if child.tag not in _BLOCKS:
                runs += self._inline(child, looks) + self._text(child.tail, looks)
                continue
            if runs:
                xml += paragraph(runs, style, marker)
                marker = ""
            if child.tag == "table":
                xml += self._table(child)
            elif child.tag in ("ul", "ol"):
                xml += self._list(child, looks, depth)
            else:
                xml += self._paragraphs(child, style, looks, depth, marker)
                marker = ""
            runs = self._text((child.tail or "").lstrip(), looks)
        if runs:
            xml += paragraph(runs, style, marker)
        return xml

    def _text(self, text: str | None, looks: frozenset[str]) -> str:
        if "sup" in looks:
            looks = looks - {"sub"}
        return run(text or "", "".join(xml for tag, xml in _LOOKS.items() if tag in looks))

    def _inline(self, element: Element, looks: frozenset[str]) -> str:
        if element.tag == "br":
            return "<w:r><w:br/></w:r>"
        if element.tag == "math":
            return f'<m:oMath xmlns:m="{OMML[1:-1]}">{_formula(element)}</m:oMath>'
        looks = looks | {_IMPLIED.get(element.tag, element.tag)}
        runs = self._text(element.text, looks)
        for child in element:
            runs += self._inline(child, looks) + self._text(child.tail, looks)
        href = element.get("href")
        if href:
            return f'<w:hyperlink r:id="{self._link(iri_to_uri(href))}">{runs}</w:hyperlink>'
        return runs

    def _list(self, element: Element, looks: frozenset[str], depth: int) -> str:
        level = min(depth, _DEEPEST_LEVEL)
        list_id = _FIRST_LIST + len(self.lists)
        start = _count(element, "start", _HIGHEST_START)
        self.lists.append(
            f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{self._shape_id(element)}"/>'
            f'<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{start}"/></w:lvlOverride></w:num>'
        )
        marker = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
        return "".join(self._paragraphs(item, "ListParagraph", looks, depth + 1, marker) for item in element)

    def _shape_id(self, element: Element) -> int:
        """The id of this list's kind of bullet or number, which is defined when it is first used."""
        shape = "bullet" if element.tag == "ul" else _NUMBER_FORMATS.get(element.get("type", ""), "decimal")
        if shape in self._shape_ids:
            return self._shape_ids[shape]
        levels = ""
        for level in range(_DEEPEST_LEVEL + 1):
            sign = "•" if shape == "bullet" else f"%{level + 1}."
            levels += (
                f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{shape}"/><w:lvlText w:val="{sign}"/>'
                f'<w:pPr><w:ind w:left="{720 + 360 * level}" w:hanging="360"/></w:pPr></w:lvl>'
            )
        shape_id = _FIRST_LIST + len(self._shape_ids)
        self._shape_ids[shape] = shape_id
        self.list_shapes.append(f'<w:abstractNum w:abstractNumId="{shape_id}">{levels}</w:abstractNum>')
        return shape_id

    def _table(self, table: Element) -> str:
        rows = ""
        columns = 1
        spanning: dict[int, tuple[int, int]] = {}
        for row in table.xpath("tr | */tr"):
            cells, width = self._cells(row, spanning)
            columns = max(columns, width)
            if cells:
                header = "<w:trPr><w:tblHeader/></w:trPr>" if row.xpath("name(..)") == "thead" else ""
                rows += f"<w:tr>{header}{cells}</w:tr>"
        caption = "".join(self._paragraphs(element) for element in table.findall("caption"))
        if not rows:
            return caption
        grid = f'<w:gridCol w:w="{_TABLE_TWIPS // columns}"/>' * columns
        settings = '<w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr>'
        # Word joins tables that touch, and a cell must end with a paragraph.
        return f"{caption}<w:tbl>{settings}<w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl><w:p/>"

    def _cells(self, row: Element, spanning: dict[int, tuple[int, int]]) -> tuple[str, int]:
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
                width = _count(cell, "colspan")
                height = _count(cell, "rowspan")
                merge = '<w:vMerge w:val="restart"/>' if height > 1 else ""
                content = self._paragraphs(cell)
            if height > 1:
                spanning[column] = (width, height - 1)
            settings = f'<w:tcPr><w:gridSpan w:val="{width}"/>{merge}</w:tcPr>'
            xml += f"<w:tc>{settings}{content or '<w:p/>'}</w:tc>"
            column += width
        return xml, column


def _count(element: Element, attribute: str, most: int = _MOST_SPANNED) -> int:
    """The attribute as a number from 1 to `most`."""
    value = element.get(attribute, "").strip()[:6]
    return min(most, max(1, int(value))) if value.isdecimal() else 1


def _formula(element: Element) -> str:
    """MathML as Word's own markup for formulas."""
    parts = [_formula(child) for child in element]
    inner = "".join(parts)
    tag = "msubsup" if element.tag == "munderover" else element.tag
    if tag in SHAPES:
        name, part_names = SHAPES[tag]
        if len(parts) == len(part_names):
            named = [f"<m:{key}>{part}</m:{key}>" for key, part in zip(part_names, parts, strict=True)]
            if tag == "mroot":
                named.reverse()  # Word puts the degree first.
            return f"<m:{name}>{''.join(named)}</m:{name}>"
    if tag == "msqrt":
        return f'<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{inner}</m:e></m:rad>'
    if tag == "mtable":
        rows = "".join(f"<m:e>{part}</m:e>" for part in parts)
        return f"<m:eqArr>{rows}</m:eqArr>"
    if inner:
        return inner
    text = element.text or ""
    upright = ""
    if tag == "mtext":
        upright = "<m:rPr><m:nor/></m:rPr>"
    elif tag == "mspace":
        text = " "
    else:
        text = text.strip()
    return f'<m:r>{upright}<m:t xml:space="preserve">{escape(text, quote=False)}</m:t></m:r>'
