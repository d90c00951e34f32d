"""Numbers as people write them. Whether "1,250" has a decimal comma is for the rest of the file to show."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping

from enrich_site.errors import InputError

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
POINT = "."
COMMA = ","
_SIGNS = str.maketrans("−–’", "--'")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"
    return re.compile(rf"([+-]?)({grouped}|\d*)(?:[{decimal}](\d*))?([eE][+-]?\d{{1,3}})? ?(%?)")


_PATTERNS = {POINT: _pattern(POINT, COMMA), COMMA: _pattern(COMMA, POINT)}


class Numeral(str):
    """A worksheet's number as text. It has a decimal point, whatever the cells around it show."""


def read_numbers(
    columns: Mapping[str, Mapping[int, str]], name: str, separator: str
) -> dict[str, dict[int, float | None]]:
    """The number in each cell, by column and line. None stands for an empty cell, or one such as "NA"."""
    marks = {column: _marks_shown(cells.values()) for column, cells in columns.items()}
    in_file: set[str] = set()
    for column_marks in marks.values():
        in_file |= column_marks
    numbers: dict[str, dict[int, float | None]] = {}
    for column, cells in columns.items():
        shown = marks[column] or in_file
        numbers[column] = {}
        for line, cell in cells.items():
            try:
                numbers[column][line] = _number(cell, shown, separator)
            except InputError as error:
                raise InputError(f"{name}, line {line}: the {column} “{cell}” {error}") from error
    return numbers


def _number(cell: str, marks_shown: set[str], separator: str) -> float | None:
    if cell.casefold() in MISSING:
        return None
    readings = _readings(cell)
    if not readings:
        raise InputError("is not a number")
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if len(marks_shown) == 1:
        return readings[next(iter(marks_shown))]
    # Semicolons are how a spreadsheet saves CSV where a point sets off thousands. Elsewhere a point is a point.
    if not marks_shown and POINT in cell and separator != ";":
        return readings[POINT]
    small, large = sorted(readings.values(), key=abs)
    raise InputError(f"could be {small:g} or {large:g}. Write it as {small:.4f} or as {large:g}.")


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    if isinstance(cell, Numeral):
        return dict.fromkeys(_PATTERNS, float(cell))
    # Not NFKC throughout, which would read 10² as 102.
    plain = re.sub(r"[\s\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), cell)
    plain = plain.translate(_SIGNS)
    readings = {}
    for mark, pattern in _PATTERNS.items():
        found = pattern.fullmatch(plain)
        if not found:
            continue
        sign, whole, fraction, exponent, percent = found.groups("")
        if not whole and not fraction:
            continue
        digits = re.sub(r"\D", "", whole)
        value = float(f"{sign}{digits}.{fraction}{exponent}")
        if math.isfinite(value):
            readings[mark] = value / 100 if percent else value
    return readings


def _marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks of the cells that can be read in one way only."""
    marks: set[str] = set()
    for cell in cells:
        readings = _readings(cell)
        if len(readings) == 1:
            marks.update(readings)
    return marks
