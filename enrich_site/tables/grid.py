"""What a text file and a worksheet have in common: lines of cells, one of which is the header."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

HEADER_WITHIN_ROWS = 50


class Record(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    line: int
    cells: list[str]
    columns: set[str]  # the wanted columns that it names


@dataclass
class Grid:
    header: Header
    records: Iterable[Record]  # those below the header
    separator: str = ""  # none in a worksheet
    notes: list[str] = field(default_factory=list)


NO_HEADER = Header(0, [], set())


def fold(header: str) -> str:
    """Case, spaces and punctuation never matter in a header."""
    return re.sub(r"[\W_]+", "", header).casefold()


def find_header(records: Iterable[Record], spellings: Mapping[str, str]) -> Header:
    """The first row that names the most wanted columns. `spellings` maps a folded header to its column."""
    best = NO_HEADER
    for line, cells in islice(records, HEADER_WITHIN_ROWS):
        columns = {spellings[fold(cell)] for cell in cells if fold(cell) in spellings}
        if len(columns) > len(best.columns):
            best = Header(line, cells, columns)
    return best
