"""A Word table as an HTML table, with its merged cells."""

from collections.abc import Callable, Iterator

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import NAMESPACES, VAL, W, is_on, value, whole_number


def table_html(table: Element, fill_cell: Callable[[Element, Element], None]) -> Element:
    """`fill_cell` is given each Word cell, and the HTML cell to add its content to."""
    html = etree.Element("table")
    if is_on(table.find("w:tblPr/w:bidiVisual", NAMESPACES)):
        html.set("dir", "rtl")
    group = None
    above: dict[int, Element] = {}  # by column
    for row in _inside(table, f"{W}tr"):
        may_head = group is None or group.tag == "thead"
        group_tag = "thead" if may_head and is_on(row.find("w:trPr/w:tblHeader", NAMESPACES)) else "tbody"
        if group is None or group.tag != group_tag:
            group = etree.SubElement(html, group_tag)
            above = {}  # No cell of HTML reaches from the head into the body.
        above = _add_row(row, group, above, fill_cell)
    return html


def _add_row(
    row: Element, group: Element, above: dict[int, Element], fill_cell: Callable[[Element, Element], None]
) -> dict[int, Element]:
    """Return the HTML cells that this row has or continues, by their first column."""
    html_row = etree.SubElement(group, "tr")
    cell_tag = "th" if group.tag == "thead" else "td"
    cells = {}
    column = max(0, whole_number(value(row, "w:trPr/w:gridBefore"), 0))
    if column:
        etree.SubElement(html_row, cell_tag, colspan=str(column))
    for cell in _inside(row, f"{W}tc"):
        width = max(1, whole_number(value(cell, "w:tcPr/w:gridSpan"), 1))
        if _continues(cell, "vMerge") and column in above:
            html_cell = above[column]
            _widen(html_cell, "rowspan", 1)
        elif _continues(cell, "hMerge") and len(html_row):
            html_cell = html_row[-1]
            _widen(html_cell, "colspan", width)
        else:
            html_cell = etree.SubElement(html_row, cell_tag)
            if width > 1:
                html_cell.set("colspan", str(width))
        fill_cell(cell, html_cell)
        cells[column] = html_cell
        column += width
    return cells


def _continues(cell: Element, merge: str) -> bool:
    setting = cell.find(f"w:tcPr/w:{merge}", NAMESPACES)
    return setting is not None and setting.get(VAL) != "restart"


def _widen(cell: Element, span: str, more: int) -> None:
    cell.set(span, str(int(cell.get(span, "1")) + more))


def _inside(holder: Element, tag: str) -> Iterator[Element]:
    """The rows or cells, which content controls may wrap."""
    for child in holder:
        if child.tag == tag:
            yield child
        elif not child.tag.endswith("Pr"):
            yield from _inside(child, tag)
