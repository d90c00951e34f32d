"""One description of a table, shown as HTML, CSV, LaTeX or JSON."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from string import Formatter
from typing import Any, NamedTuple

from django.utils.safestring import mark_safe

from annotation.results.wording import p_value, question_label, system_label
from enrich_site.batches import batches
from enrich_site.tables import csv_lines

MISSING = "–"
ROWS_PER_FLOAT = 32
LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: "{" + character + "}" for character in "[]*"},  # After \\, they would be its options.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar\allowbreak{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "−": "$-$",
        "–": "--",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
    }
)


def latex_text(text: str) -> str:
    return re.sub(r"\s+", " ", text).translate(LATEX)


class Typeset(str):
    """Plain text that has richer forms."""

    html: str
    latex: str


class CellFormatter(Formatter):
    """`str.format` with the formats `p`, `system` and `question`."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if named := {"p": p_value, "system": system_label, "question": question_label}.get(format_spec):
            return named(value)  # type: ignore[operator]
        if isinstance(value, float):
            return re.sub(r"^-(?=[0.%]+$)", "", format(value, format_spec)).replace("-", "−")
        return format(value, format_spec)


class Column(NamedTuple):
    heading: str
    template: str  # over a row's fields; a cell with a missing one is a dash
    numeric: bool = True
    links: bool = False  # to the pictures that a row's `link` selects

    def cell(self, row: dict[str, Any]) -> str:
        values = [row[name] for _, name, _, _ in Formatter().parse(self.template) if name]
        if None in values:
            return MISSING
        return values[0] if isinstance(values[0], Typeset) else CellFormatter().vformat(self.template, (), row)


@dataclass
class Table:
    """CSV and JSON get the `fields` in full. Pages and LaTeX get the `columns`, under `group` headings."""

    title: str
    note: str
    fields: str
    columns: list[Column]
    group: str = ""
    rows: list[dict[str, Any]] = field(default_factory=list)

    def add(self, **values: Any) -> None:
        self.rows.append(dict.fromkeys(self.fields.split()) | values)

    def records(self) -> list[dict[str, Any]]:
        fields = self.fields.split()
        return [{name: _rounded(row[name]) for name in fields} for row in self.rows]

    def csv(self, signature: str) -> str:
        rows = ([*record.values(), signature] for record in self.records())
        return "".join(csv_lines([*self.fields.split(), "signature"], rows))

    def _groups(self, rows: Iterable[dict[str, Any]]) -> Iterator[tuple[str, Iterator[dict[str, Any]]]]:
        return groupby(rows, lambda row: Column("", self.group).cell(row) if self.group else "")

    def html_body(self, limit: int, link: Callable[[dict[str, Any]], str]) -> str:
        """The first rows. Written here because a template takes ten times as long over a thousand cells."""
        parts = []
        for heading, rows in self._groups(self.rows[:limit]):
            parts.append("<tbody>")
            if heading:
                parts.append(f'<tr><th scope="rowgroup" colspan="{len(self.columns)}">{escape(heading)}</th></tr>')
            for row in rows:
                parts.append('<tr class="called">' if row.get("significant") == "yes" else "<tr>")
                for column in self.columns:
                    cell = column.cell(row)
                    content = cell.html if isinstance(cell, Typeset) else escape(cell)
                    if column.links and row.get("link"):
                        content = f'<a href="{escape(link(row["link"]))}">{content}</a>'
                    parts.append(f'<td class="number">{content}</td>' if column.numeric else f"<td>{content}</td>")
                parts.append("</tr>")
            parts.append("</tbody>")
        return mark_safe("".join(parts))

    def latex(self, signature: str) -> str:
        """A float cannot break across pages, so a long table becomes several."""
        first, *further = list(batches(self.rows, ROWS_PER_FLOAT)) or [[]]
        floats = [self._float(first, f"{self.title}. {self.note}", signature)]
        floats += [self._float(rows, f"{self.title}, continued.", signature) for rows in further]
        return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", f"% {' '.join(signature.split())}", *floats, ""])

    def _float(self, rows: Iterable[dict[str, Any]], caption: str, signature: str) -> str:
        def line(cells: Iterable[str]) -> str:
            return " & ".join(c.latex if isinstance(c, Typeset) else latex_text(c) for c in cells) + r" \\"

        lines = [
            r"\begin{table*}",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            r"\begin{tabular}{" + "".join("r" if column.numeric else "l" for column in self.columns) + "}",
            r"\toprule",
            line(column.heading for column in self.columns),
        ]
        for heading, group in self._groups(rows):
            lines.append(r"\midrule")
            if heading:
                lines.append(rf"\multicolumn{{{len(self.columns)}}}{{l}}{{\emph{{{latex_text(heading)}}}}} \\")
            lines += [line(column.cell(row) for column in self.columns) for row in group]
        signed = rf"\caption{{{latex_text(caption)} \texttt{{\scriptsize {latex_text(signature)}}}}}"
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", signed, r"\end{table*}"])


def _rounded(value: Any) -> Any:
    return float(f"{value:.10g}") if isinstance(value, float) else value
