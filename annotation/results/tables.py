"""One description of a table, from which its page, CSV, LaTeX and JSON are made."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from string import Formatter
from typing import Any, NamedTuple

from annotation.results.wording import p_value, question_label, system_label
from enrich_site.tables import csv_lines

MISSING = "–"
NAMED_FORMATS: dict[str, Callable[[Any], str]] = {"p": p_value, "system": system_label, "question": question_label}

Row = dict[str, Any]


class OrderingStep(NamedTuple):
    sign: str
    p: str  # such as "p < 0.001"
    system: str


class OrderingLine(str):
    """Text such as "Gold > (0.012) Local". Pages and LaTeX set each p above its sign, from `first` and `steps`."""

    first: str
    steps: list[OrderingStep]


class CellFormatter(Formatter):
    """`str.format` with the `NAMED_FORMATS`, a real minus sign, and no sign before a rounded zero."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in NAMED_FORMATS:
            return NAMED_FORMATS[format_spec](value)
        text = format(value, format_spec)
        if isinstance(value, float):
            return re.sub(r"^-(?=[0.%]+$)", "", text).replace("-", "−")
        return text


def format_cell(template: str, row: Row) -> str:
    """The template, filled with the row's fields. A dash if one of them is missing."""
    formatter = CellFormatter()
    values = [row[name] for _, name, _, _ in formatter.parse(template) if name]
    if None in values:
        return MISSING
    if isinstance(values[0], OrderingLine):
        return values[0]
    return formatter.vformat(template, (), row)


class ResultColumn(NamedTuple):
    heading: str
    template: str  # for `format_cell`
    numeric: bool = True
    links: bool = False  # to the pictures that a row's `link` selects


@dataclass
class ResultTable:
    """CSV and JSON get the `fields` in full. Pages and LaTeX get the `columns`, under `group` headings."""

    title: str
    note: str
    fields: str  # names, with spaces between them
    columns: list[ResultColumn]
    group: str = ""  # a template for `format_cell`
    rows: list[Row] = field(default_factory=list)

    def add(self, **values: Any) -> None:
        """Add a row. A field that is not given is None."""
        row = dict.fromkeys(self.fields.split())
        row.update(values)
        self.rows.append(row)

    def row_notes(self) -> list[str]:
        """The different texts in the field `note`."""
        return sorted({row["note"] for row in self.rows} - {""})

    def grouped(self, rows: Iterable[Row]) -> Iterator[tuple[str, Iterator[Row]]]:
        """These rows under their headings. A table without groups has one, which is empty."""
        return groupby(rows, key=lambda row: format_cell(self.group, row) if self.group else "")

    def records(self) -> list[Row]:
        fields = self.fields.split()
        records = []
        for row in self.rows:
            records.append({name: _rounded(row[name]) for name in fields})
        return records

    def csv(self, signature: str) -> str:
        header = [*self.fields.split(), "signature"]
        rows = ([*record.values(), signature] for record in self.records())
        return "".join(csv_lines(header, rows))


def yes_or_no(truth: bool) -> str:
    return "yes" if truth else "no"


def _rounded(value: Any) -> Any:
    return float(f"{value:.10g}") if isinstance(value, float) else value
