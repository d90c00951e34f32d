"""A table of results as LaTeX."""

import re
from collections.abc import Iterable

from annotation.results.tables import OrderingLine, ResultTable, Row, format_cell
from enrich_site.batches import batches

ROWS_PER_FLOAT = 32
ESCAPES = str.maketrans(
    {
        "&": r"\&",
        "%": r"\%",
        "$": r"\$",
        "#": r"\#",
        "_": r"\_",
        "{": r"\{",
        "}": r"\}",
        # After \\, these three would be read as its options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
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


def latex_table(table: ResultTable, signature: str) -> str:
    """A float cannot break across pages, so a long table becomes several."""
    parts = [r"% Needs \usepackage{booktabs,graphicx}", f"% {' '.join(signature.split())}"]
    caption = f"{table.title}. {table.note}"
    for rows in list(batches(table.rows, ROWS_PER_FLOAT)) or [[]]:
        parts.append(_float(table, rows, caption, signature))
        caption = f"{table.title}, continued."
    return "\n".join(parts) + "\n"


def _float(table: ResultTable, rows: Iterable[Row], caption: str, signature: str) -> str:
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [
        r"\begin{table*}",
        r"\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"\begin{tabular}{" + alignment + "}",
        r"\toprule",
        _line(column.heading for column in table.columns),
    ]
    for heading, group in table.grouped(rows):
        lines.append(r"\midrule")
        if heading:
            lines.append(rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\emph{{{_escape(heading)}}}}} \\")
        for row in group:
            lines.append(_line(format_cell(column.template, row) for column in table.columns))
    lines += [
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{_escape(caption)} \texttt{{\scriptsize {_escape(signature)}}}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(_cell(cell) for cell in cells) + r" \\"


def _cell(text: str) -> str:
    if not isinstance(text, OrderingLine):
        return _escape(text)
    latex = _escape(text.first)
    for step in text.steps:
        latex += rf" $\stackrel{{\mbox{{\tiny {_escape(step.p)}}}}}{{{step.sign}}}$ {_escape(step.system)}"
    return latex


def _escape(text: str) -> str:
    return re.sub(r"\s+", " ", text).translate(ESCAPES)
