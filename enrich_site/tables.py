"""Reading tables as people save them, and writing CSV that is safe in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from enrich_site.batches import batches
from enrich_site.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
ROWS_PER_CHUNK = 500

csv.field_size_limit(2**24)


def encoding_of(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) or 1)["encoding"]
    if encoding is None:
        raise InputError(f"{name}: this is not a text file")
    return encoding


def decode(data: bytes, name: str = "The file") -> str:
    return data.decode(encoding_of(data, name), errors="replace").replace("\0", "")


class Row(dict[str, str]):
    """A table's row under the wanted column names. A column that the file lacks reads as empty."""

    line: int


def read_table(
    data: bytes,
    name: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> list[Row]:
    """Read CSV in any common encoding and separator, past titles and empty rows.

    `aliases` maps other spellings of a header to its column. Case, spaces and punctuation never matter.
    """
    # The extra line shows an unclosed quotation mark, which would otherwise swallow rows silently.
    text = io.StringIO(decode(data, name) + "\n\0", newline="")
    wanted = [*required, *optional]
    columns = {_fold(spelling): column for spelling, column in (aliases or {}).items()}
    columns |= {_fold(column): column for column in wanted}
    separator, header_line, header = _find_header(text, name, columns, required)
    positions = _positions(header, columns, name)
    rows = []
    for line, cells in _records(text, separator, name):
        if line <= header_line or cells == header or not any(cells):
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells under {len(header)} headers. "
                f"Put quotation marks around text that holds {separator!r}."
            )
        row = Row(dict.fromkeys(wanted, ""))
        row.update((column, _unguard(cells[at])) for column, at in positions.items() if at < len(cells))
        row.line = line
        rows.append(row)
    return rows


def _fold(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def _records(text: io.StringIO, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    text.seek(0)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                raise csv.Error("a quotation mark opens here and never closes")
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}") from error


def _find_header(
    text: io.StringIO, name: str, columns: Mapping[str, str], required: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The header is the first row, under any separator, that names the most known columns."""
    best: tuple[str, int, list[str]] = (",", 0, [])
    best_found: set[str] = set()
    for separator in SEPARATORS:
        try:
            for line, cells in islice(_records(text, separator, name), HEADER_WITHIN_ROWS):
                found = {columns[_fold(cell)] for cell in cells if _fold(cell) in columns}
                if len(found) > len(best_found):
                    best, best_found = (separator, line, cells), found
        except InputError:
            continue  # Reported when the rows are read, if this is the file's separator.
    if missing := [column for column in required if column not in best_found]:
        raise InputError(f"{name}: no header row has the column {', '.join(map(repr, missing))}")
    return best


def _positions(header: list[str], columns: Mapping[str, str], name: str) -> dict[str, int]:
    spellings: dict[str, list[int]] = {}
    for at, cell in enumerate(header):
        if column := columns.get(_fold(cell)):
            spellings.setdefault(column, []).append(at)
    positions = {}
    for column, places in spellings.items():
        places = [at for at in places if _fold(header[at]) == _fold(column)] or places
        if len(places) > 1:
            both = " and ".join(repr(header[at]) for at in places)
            raise InputError(f"{name}: both {both} could be the column {column!r}. Keep one.")
        positions[column] = places[0]
    return positions


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yield CSV in chunks. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    for chunk in batches(chain([header], rows), ROWS_PER_CHUNK):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(
            ["'" + cell if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell for cell in row]
            for row in chunk
        )
        yield buffer.getvalue()
