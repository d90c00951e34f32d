"""Sanitised HTML as the paragraphs, lists, tables and formulas of a Word document."""

from collections.abc import Callable
from html import escape

from django.utils.encoding import iri_to_uri

from retrieval.books.structure import Block
from retrieval.readers.markup import Element, parse_html
from retrieval.readers.omml import OMML, SHAPES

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
_MOST_SPANNED, _TABLE_TWIPS = 63, 8640


def run(text: str, looks: str = "") -> str:
    looks = f"<w:rPr>{looks}</w:rPr>" if looks else ""
    content = escape(text, False).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    return f'<w:r>{looks}<w:t xml:space="preserve">{content}</w:t></w:r>' if text else ""


def paragraph(runs: str, style: str = "", settings: str = "") -> str:
    style = f'<w:pStyle w:val="{escape(style)}"/>' if style else ""
    return f"<w:p><w:pPr>{style}{settings}</w:pPr>{runs}</w:p>"


class Body:
    """Converts blocks, and collects the numbering that their lists need."""

    def __init__(self, link: Callable[[str], str]) -> None:
        self._link = link
        self.list_shapes: list[str] = []
        self.lists: list[str] = []
        self._shape_ids: dict[str, int] = {}

    def block(self, block: Block) -> str:
        body = next(parse_html(f"<body>{block.html}</body>", "The book").iter("body"))
        return self._content(body, f"Heading{block.level}" if block.kind == "heading" else "", frozenset(), 0)

    def _content(self, element: Element, style: str, looks: frozenset[str], depth: int, marker: str = "") -> str:
        """`marker` is a list item's bullet or number, which only its first paragraph gets."""
        style, looks = _STYLES.get(element.tag, style), looks | {_IMPLIED.get(element.tag, "")}
        xml, runs = "", self._text(element.text if element.tag == "pre" else (element.text or "").lstrip(), looks)
        for child in [*element, None]:
            if child is not None and child.tag not in _BLOCKS:
                runs += self._inline(child, looks) + self._text(child.tail, looks)
                continue
            if runs:
                xml, marker = xml + paragraph(runs, style, marker), ""
            if child is None:
                break
            if child.tag == "table":
                xml += self._table(child)
            elif child.tag in ("ul", "ol"):
                item = (
                    f'<w:numPr><w:ilvl w:val="{min(depth, 8)}"/><w:numId w:val="{self._list(child, depth)}"/></w:numPr>'
                )
                for each in child:
                    xml += self._content(each, "ListParagraph", looks, depth + 1, item)
            else:
                xml, marker = xml + self._content(child, style, looks, depth, marker), ""
            runs = self._text((child.tail or "").lstrip(), looks)
        return xml

    def _text(self, text: str | None, looks: frozenset[str]) -> str:
        looks = looks - {"sub"} if "sup" in looks else looks
        return run(text or "", "".join(xml for tag, xml in _LOOKS.items() if tag in looks))

    def _inline(self, element: Element, looks: frozenset[str]) -> str:
        if element.tag == "br":
            return "<w:r><w:br/></w:r>"
        if element.tag == "math":
            return f'<m:oMath xmlns:m="{OMML[1:-1]}">{_formula(element)}</m:oMath>'
        looks = looks | {_IMPLIED.get(element.tag, element.tag)}
        runs = self._text(element.text, looks)
        runs += "".join(self._inline(child, looks) + self._text(child.tail, looks) for child in element)
        href = element.get("href")
        return f'<w:hyperlink r:id="{self._link(iri_to_uri(href))}">{runs}</w:hyperlink>' if href else runs

    def _list(self, element: Element, depth: int) -> int:
        shape = "bullet" if element.tag == "ul" else _NUMBER_FORMATS.get(element.get("type", ""), "decimal")
        if shape not in self._shape_ids:
            self._shape_ids[shape] = _FIRST_LIST + len(self._shape_ids)
            levels = "".join(
                f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{shape}"/>'
                f'<w:lvlText w:val="{"•" if shape == "bullet" else f"%{level + 1}."}"/>'
                f'<w:pPr><w:ind w:left="{720 + 360 * level}" w:hanging="360"/></w:pPr></w:lvl>'
                for level in range(9)
            )
            self.list_shapes.append(
                f'<w:abstractNum w:abstractNumId="{self._shape_ids[shape]}">{levels}</w:abstractNum>'
            )
        number = _FIRST_LIST + len(self.lists)
        self.lists.append(
            f'<w:num w:numId="{number}"><w:abstractNumId w:val="{self._shape_ids[shape]}"/>'
            f'<w:lvlOverride w:ilvl="{min(depth, 8)}"><w:startOverride w:val="{_count(element, "start", 32767)}"/>'
            "</w:lvlOverride></w:num>"
        )
        return number

    def _table(self, table: Element) -> str:
        rows, columns = [], 1
        merged: dict[int, tuple[int, int]] = {}  # column: (width, rows still covered)
        for row in table.xpath("tr | */tr"):
            cells, column, waiting = "", 0, list(row)[::-1]
            while waiting or column in merged:
                if column in merged:
                    (width, below), merge, content = merged.pop(column), "<w:vMerge/>", ""
                else:
                    cell = waiting.pop()
                    width, below = _count(cell, "colspan"), _count(cell, "rowspan")
                    merge = '<w:vMerge w:val="restart"/>' if below > 1 else ""
                    content = self._content(cell, "", frozenset(), 0)
                if below > 1:
                    merged[column] = width, below - 1
                settings = f'<w:tcPr><w:gridSpan w:val="{width}"/>{merge}</w:tcPr>'
                cells += f"<w:tc>{settings}{content or '<w:p/>'}</w:tc>"
                column += width
            header = "<w:trPr><w:tblHeader/></w:trPr>" * (row.xpath("name(..)") == "thead")
            rows += [f"<w:tr>{header}{cells}</w:tr>"] if cells else []
            columns = max(columns, column)
        caption = "".join(self._content(each, "", frozenset(), 0) for each in table.findall("caption"))
        grid = f'<w:gridCol w:w="{_TABLE_TWIPS // columns}"/>' * columns
        settings = '<w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr>'
        # Word joins tables that touch, and a cell must end with a paragraph.
        return caption + f"<w:tbl>{settings}<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl><w:p/>" * bool(rows)


def _count(element: Element, name: str, most: int = _MOST_SPANNED) -> int:
    value = element.get(name, "").strip()[:6]
    return min(most, max(1, int(value))) if value.isdecimal() else 1


def _formula(element: Element) -> str:
    parts = [_formula(child) for child in element]
    tag = "msubsup" if element.tag == "munderover" else element.tag
    if tag in SHAPES and len(parts) == len(SHAPES[tag][1]):
        name, slots = SHAPES[tag]
        filled = [f"<m:{slot}>{part}</m:{slot}>" for slot, part in zip(slots, parts, strict=True)]
        return f"<m:{name}>{''.join(filled[::-1] if tag == 'mroot' else filled)}</m:{name}>"
    if tag == "msqrt":
        return f'<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{"".join(parts)}</m:e></m:rad>'
    if tag == "mtable":
        return "<m:eqArr>" + "".join(f"<m:e>{part}</m:e>" for part in parts) + "</m:eqArr>"
    text = " " if tag == "mspace" else (element.text or "") if tag == "mtext" else (element.text or "").strip()
    upright = "<m:rPr><m:nor/></m:rPr>" if tag == "mtext" else ""
    return "".join(parts) or f'<m:r>{upright}<m:t xml:space="preserve">{escape(text, False)}</m:t></m:r>'
