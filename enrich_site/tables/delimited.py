"""The cells of CSV and TSV text."""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from enrich_site.errors import InputError
from enrich_site.tables.grid import NO_HEADER, Grid, Record, find_header

SEPARATORS = ",;\t|"

csv.field_size_limit(2**29)  # More than any file that is read.


def read_delimited(text: str, name: str, spellings: Mapping[str, str]) -> Grid:
    """The separator is the one under which a header names the most wanted columns."""
    lines = io.StringIO(text, newline="").readlines()
    # A table that was copied from Markdown or a chat stands between two fences.
    if text.lstrip().startswith("```"):
        lines = ["\n" if line.startswith("```") else line for line in lines]
    header = NO_HEADER
    separator = SEPARATORS[0]
    for candidate in SEPARATORS:
        found = find_header((_stripped(record) for record, _ in _parse(lines, candidate)), spellings)
        if len(found.columns) > len(header.columns):
            header = found
            separator = candidate
    return Grid(header, _records(lines, separator, header.line, len(header.cells), name), separator)


def _parse(lines: list[str], separator: str) -> Iterator[tuple[Record, str]]:
    """Each record, with the text that it was read from."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for cells in reader:
        yield Record(start + 1, cells), "".join(lines[start : reader.line_num])
        start = reader.line_num


def _records(lines: list[str], separator: str, header_line: int, width: int, name: str) -> Iterator[Record]:
    # Python's reader drops a stray quotation mark in silence, or reads on to the next one, rows and all.
    cell = rf'(?: *"(?:[^"]++|"")*+" *|(?! *")[^{separator}\r\n]*+)'
    well_quoted = re.compile(rf"{cell}(?:[{separator}]{cell})*+[\r\n]*")
    # Spreadsheets quote the cells of a TSV. Programs mostly do not, and write one whole row on each line.
    may_be_plain = separator == "\t" and all(
        line.count("\t") == width - 1 for line in lines[header_line:] if line.strip()
    )
    records = []
    for record, source in _parse(lines, separator):
        if record.line <= header_line:
            continue
        with_tabs = [cell for cell in record.cells if separator == "\t" and "\t" in cell]
        stray_quote = '"' in source and not well_quoted.fullmatch(source)
        if may_be_plain and (stray_quote or with_tabs):
            yield from _plain_records(lines, header_line)
            return
        if stray_quote or any("\n" in cell or "\r" in cell for cell in with_tabs):
            raise InputError(
                f"{name}, line {record.line}: a quotation mark opens a cell here and does not close it. "
                'Put the whole cell in quotation marks and double those inside it ("a ""big"" cell"), or use .xlsx.'
            )
        records.append(_stripped(record))
    yield from records


def _plain_records(lines: list[str], header_line: int) -> Iterator[Record]:
    """A TSV in which quotation marks are text like any other."""
    for number, line in enumerate(lines[header_line:], header_line + 1):
        yield _stripped(Record(number, line.split("\t")))


def _stripped(record: Record) -> Record:
    return Record(record.line, [cell.strip() for cell in record.cells])
