"""The cells of an Excel workbook (.xlsx)."""

import datetime
import io
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from enrich_site.errors import InputError
from enrich_site.sources import ZipSource
from enrich_site.tables.grid import NO_HEADER, Grid, Record, find_header
from enrich_site.tables.numbers import Numeral
from enrich_site.tables.workbook_checks import check_workbook

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ZIP_START = b"PK\x03\x04"
OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"  # Also that of a workbook with a password.


class Failed(str):
    """What a formula shows in place of a value, such as #REF!."""


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_START, OLD_OFFICE_START))


def read_workbook(data: bytes, name: str, spellings: Mapping[str, str], required: Collection[str]) -> Grid:
    """The one visible sheet that has the required columns. If none has, the sheet that comes closest."""
    sheets = _sheets(data, name)
    headers = {title: find_header(records, spellings) for title, records in sheets.items()}
    fitting = [title for title, header in headers.items() if header.columns.issuperset(required)]
    if not fitting:
        return Grid(max(headers.values(), key=lambda header: len(header.columns), default=NO_HEADER), [])
    filled = [title for title in fitting if sheets[title][-1].line > headers[title].line]
    if len(filled) > 1:
        raise InputError(f"{name}: the sheets {_listed(filled)} each hold such a table. Keep one, or hide the others.")
    chosen = (filled or fitting)[0]
    header = headers[chosen]
    grid = Grid(header, [record for record in sheets[chosen] if record.line > header.line])
    others = [title for title in sheets if title != chosen]
    if others:
        grid.notes.append(f"{name}: the sheet “{chosen}” was read, and not {_listed(others)}.")
    return grid


def _sheets(data: bytes, name: str) -> dict[str, list[Record]]:
    """The rows of each visible sheet that has any, by its title."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    archive = ZipSource(io.BytesIO(data), name) if data.startswith(ZIP_START) else None
    if archive is None or "xl/workbook.xml" not in archive.members:
        raise InputError(f"{name}: this kind of file cannot be read. Save it as CSV, or as .xlsx with no password.")
    check_workbook(archive)
    sheets = {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
                    sheets[about.name] = list(_records(sheet))
    except CalamineError as error:
        raise InputError(f"{name}: the workbook is damaged ({error})") from error
    return {title: records for title, records in sheets.items() if records}


def _records(sheet: "CalamineSheet") -> Iterator[Record]:
    """The rows that are not empty, numbered as Excel shows them."""
    rows = []
    for values in sheet.to_python(skip_empty_area=False, preserve_errors=True):
        rows.append([_text(value) for value in values])
    # A cell that is merged down several rows speaks for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    for line, cells in enumerate(rows, 1):
        if any(cells):
            yield Record(line, cells)


def _text(value: object) -> str:
    match value:
        case str():
            return value.replace("\0", "").strip()
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return Numeral(f"{value:.15g}")  # Excel's own precision: 3 and 0.3, not 3.0 and 0.30000000000000004.
        case datetime.date() | datetime.time() | datetime.timedelta():
            return str(value)
        case _:
            return Failed(getattr(value, "value", value))


def _listed(titles: list[str]) -> str:
    return ", ".join(f"“{title}”" for title in titles)
