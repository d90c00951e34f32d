"""The one reader of users' tables: CSV, TSV and .xlsx."""

import re
from collections.abc import Mapping, Sequence

from enrich_site.errors import InputError
from enrich_site.tables.decoding import decode
from enrich_site.tables.delimited import read_delimited
from enrich_site.tables.grid import Grid, fold
from enrich_site.tables.numbers import read_numbers
from enrich_site.tables.workbooks import Failed, is_workbook, read_workbook
from enrich_site.tables.writing import unguard

MAX_BYTES = 256 * 2**20
YES = ("yes", "y", "true", "t", "1", "1.0")
NO = ("no", "n", "false", "f", "0", "0.0")


class MissingColumn(InputError):
    """The file is not the kind of table that was asked for."""


class Row(dict[str, str]):
    """A table's row under the wanted column names. A column that the file lacks reads as empty."""

    line: int
    numbers: dict[str, float | None]


class Table(list[Row]):
    """The rows. `notes` name what was in the file and was not used, and must be shown to the user."""

    notes: list[str]


def read_table(
    data: bytes,
    name: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    *,
    encoding: str = "",
    numbers: Sequence[str] = (),
    lookalikes: Mapping[str, str] | None = None,
) -> Table:
    """Read a table with any common separator, or a workbook, past titles and empty rows.

    `aliases` maps other spellings of a header to its column. `encoding` is the one that the user named, if any.
    The columns in `numbers` are read into each row's `numbers`.
    `lookalikes` is for optional columns whose absence changes the meaning: it maps each to a regular expression,
    and a file that lacks the column is refused if that is found in the folded header of one that it has.
    """
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: larger than {MAX_BYTES // 2**20} MB")
    wanted = [*required, *optional]
    spellings = {fold(spelling): column for spelling, column in (aliases or {}).items()}
    spellings |= {fold(column): column for column in wanted}
    if is_workbook(data):
        grid = read_workbook(data, name, spellings, required)
    else:
        grid = read_delimited(decode(data, name, encoding), name, spellings)
    missing = [column for column in required if column not in grid.header.columns]
    if missing:
        raise MissingColumn(f"{name}: no header row has the column {', '.join(map(repr, missing))}")
    positions = _positions(grid.header.cells, spellings, name)
    table, filled = _rows(grid, positions, wanted, name)
    unused = _unused(grid.header.cells, positions, filled)
    for column, pattern in (lookalikes or {}).items():
        if positions.get(column) not in filled:
            with_values = [header for position, header in unused.items() if position in filled]
            _refuse_lookalikes(column, pattern, with_values, name)
    table.notes = list(grid.notes)
    if unused:
        listed = ", ".join(f"“{header}”" for header in unused.values())
        table.notes.append(f"{name}: not used: {listed}. The columns that Enrich reads are {', '.join(wanted)}.")
    _add_numbers(table, numbers, name, grid.separator)
    return table


def _positions(header: list[str], spellings: Mapping[str, str], name: str) -> dict[str, int]:
    """Where each wanted column is. Its own name goes before an alias."""
    candidates: dict[str, list[int]] = {}
    for position, cell in enumerate(header):
        if fold(cell) in spellings:
            candidates.setdefault(spellings[fold(cell)], []).append(position)
    positions = {}
    for column, places in candidates.items():
        places = [position for position in places if fold(header[position]) == fold(column)] or places
        if len(places) > 1:
            both = " and ".join(repr(header[position]) for position in places)
            raise InputError(f"{name}: both {both} could be the column {column!r}. Keep one.")
        positions[column] = places[0]
    return positions


def _rows(grid: Grid, positions: Mapping[str, int], wanted: Sequence[str], name: str) -> tuple[Table, set[int]]:
    """The rows, and the positions at which any of them has a value."""
    header = grid.header.cells
    table = Table()
    filled: set[int] = set()
    for line, cells in grid.records:
        if cells == header or not any(cells):
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells under {len(header)} headers. "
                f"Put quotation marks around text that holds {grid.separator!r}."
            )
        filled.update(position for position, cell in enumerate(cells) if cell)
        row = Row(dict.fromkeys(wanted, ""))
        row.line = line
        for column, position in positions.items():
            cell = cells[position] if position < len(cells) else ""
            if isinstance(cell, Failed):
                raise InputError(f"{name}, line {line}: the {column} is the spreadsheet error {cell}.")
            row[column] = unguard(cell)
        table.append(row)
    return table, filled


def _unused(header: list[str], positions: Mapping[str, int], filled: set[int]) -> dict[int, str]:
    """What to call each column that is not read, by its position."""
    unused = {}
    for position, cell in enumerate(header):
        if position not in positions.values() and (cell or position in filled):
            unused[position] = cell[:80] or f"column {position + 1}"
    return unused


def _refuse_lookalikes(column: str, pattern: str, unused: list[str], name: str) -> None:
    alike = [f"“{header}”" for header in unused if re.search(pattern, fold(header))]
    if alike:
        raise InputError(
            f"{name} has nothing under “{column}”, but it has {', '.join(alike)}, which Enrich does not read. "
            f"Rename the column that means “{column}”, or remove what does not."
        )


def _add_numbers(table: Table, columns: Sequence[str], name: str, separator: str) -> None:
    cells = {}
    for column in columns:
        cells[column] = {row.line: row[column] for row in table}
    numbers = read_numbers(cells, name, separator)
    for row in table:
        row.numbers = {column: numbers[column][row.line] for column in columns}
