"""Writing CSV that is safe in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from enrich_site.batches import batches

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
ROWS_PER_CHUNK = 500


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yield CSV in chunks. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    for chunk in batches(chain([header], rows), ROWS_PER_CHUNK):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(
            ["'" + cell if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell for cell in row]
            for row in chunk
        )
        yield buffer.getvalue()


def unguard(cell: str) -> str:
    """The text that `csv_lines` was given for this cell."""
    if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS):
        return cell[1:]
    return cell
