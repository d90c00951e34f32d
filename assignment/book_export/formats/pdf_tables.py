"""An HTML table as Typst's. Importing this module imports lxml."""

from collections.abc import Callable
from dataclasses import dataclass

from assignment.book_export.formats.pdf_code import call
from assignment.book_export.formats.wordml import span_of
from retrieval.readers.markup import Element

LARGEST_POINTS = 9
SMALLEST_POINTS = 3
POINTS_OF_ALL_COLUMNS = 72  # More than eight columns fit only in smaller type.
BLANKS_CM = 10  # shared by a row's empty cells, which a pupil may have to fill in


@dataclass(frozen=True)
class _Cell:
    element: Element
    column: int
    row: int
    columns: int
    rows: int


def table_code(table: Element, content_of: Callable[[Element], list[str]]) -> str:
    """The table without its caption, or nothing if it has no cell. `content_of` converts what is in a cell."""
    cells = _placed_cells(table)
    if not cells:
        return ""
    columns = max(cell.column + cell.columns for cell in cells)
    header_rows = len(table.xpath("*[not(self::caption)][1][self::thead]/tr"))
    header = []
    body = []
    for cell in cells:
        content = content_of(cell.element) or [call("box", width=f"{BLANKS_CM / columns:.2f}cm", height="1em")]
        settings = {"x": cell.column, "y": cell.row, "colspan": cell.columns, "rowspan": cell.rows}
        named = {name: str(number) for name, number in settings.items()}
        if cell.element.tag == "th":
            named["fill"] = "luma(240)"
        code = call("table.cell", call("seq", *content), **named)
        if cell.row < header_rows:
            header.append(code)
        else:
            body.append(code)
    if header:
        body.insert(0, call("table.header", *header))
    points = max(SMALLEST_POINTS, min(LARGEST_POINTS, POINTS_OF_ALL_COLUMNS / columns))
    return call("ruled-table", f"{points:.1f}pt", *body, columns=str(columns))


def _placed_cells(table: Element) -> list[_Cell]:
    """Browsers let cells overlap and reach past the last row, but Typst does not, so those are cut short."""
    cells = []
    taken: set[tuple[int, int]] = set()
    for number, row in enumerate(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")):
        column = 0
        for element in row:
            while (column, number) in taken:
                column += 1
            columns = 1
            while columns < span_of(element, "colspan") and (column + columns, number) not in taken:
                columns += 1
            rows = span_of(element, "rowspan")
            if rows > 1:
                rows = min(rows, 1 + len(row.xpath("following-sibling::tr")))
            for across in range(columns):
                taken.update((column + across, number + down) for down in range(rows))
            cells.append(_Cell(element, column, number, columns, rows))
    return cells
