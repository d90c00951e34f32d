"""Results arranged as the paper's tables."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from retrieval.alignment.methods import SIMILARITY, TO_IMAGE, TO_SENTENCE, VISIBLE, CaptionUse, aligner_entry

StoredCell = dict[str, Any]  # the fields of a `tables.Cell`, with its `method` and `captions`


class TableHeading(NamedTuple):
    title: str
    direction: str
    measure: str
    in_paper: str


class TagKind(NamedTuple):
    name: str
    title: str


LEVELS = ("paired", "paragraph", "article", "entire set")
TABLES = (
    TableHeading("Image to sentence, top-1", TO_SENTENCE, "top-1", "Table 3"),
    TableHeading("Image to sentence, top-5", TO_SENTENCE, "top-5", "Table 3"),
    TableHeading("Sentence to image, top-1", TO_IMAGE, "top-1", "Table 2"),
    TableHeading("Sentence to image, top-5", TO_IMAGE, "top-5", "Table 2"),
    TableHeading("Telling matched sentences from unmatched ones, AUC", VISIBLE, "AUC", ""),
    TableHeading("Mean score, sentence to image", TO_IMAGE, SIMILARITY, "Table 6"),
    TableHeading("Mean score, image to sentence", TO_SENTENCE, SIMILARITY, "Table 7"),
)
# By the name of their plot.
TAG_KINDS = {
    "words": TagKind("part of speech", "Parts of speech"),
    "entities": TagKind("named entity", "Named entities"),
}


def row_label(method: str, captions: str) -> str:
    entry = aligner_entry(method)
    if entry.captions == CaptionUse.IGNORED:
        return entry.label
    return f"{entry.label}, {captions or 'no'} captions"


def tables(cells: Sequence[StoredCell]) -> list[dict[str, Any]]:
    """Each table has `columns` (one of their cells, for chance and counts) and `rows` of (label, cells)."""
    cells_of_table = defaultdict(list)
    for cell in cells:
        cells_of_table[cell["direction"], cell["measure"]].append(_printed(cell))
    arranged = []
    for heading in TABLES:
        own_cells = cells_of_table[heading.direction, heading.measure]
        if own_cells:
            arranged.append(_table(heading, own_cells))
    return arranged


def _table(heading: TableHeading, cells: Sequence[StoredCell]) -> dict[str, Any]:
    cell_of_column = {}
    cells_of_row: dict[str, dict[tuple[int, bool], StoredCell]] = defaultdict(dict)
    for cell in cells:
        # Columns go from the narrowest level to the widest, and matched sentences come first.
        column = (LEVELS.index(cell["level"]), cell["sentences"] != "matched")
        cell_of_column[column] = cell
        cells_of_row[row_label(cell["method"], cell["captions"])][column] = cell

    columns = sorted(cell_of_column)
    rows = []
    for label, by_column in cells_of_row.items():
        rows.append((label, [by_column.get(column) for column in columns]))
    has_unmatched = any(cell["sentences"] == "all" for cell in cells)
    return {
        "title": heading.title,
        "paper": heading.in_paper,
        "shares": heading.measure != SIMILARITY,
        "as_shown": heading.direction == TO_IMAGE and has_unmatched,
        "columns": [cell_of_column[column] for column in columns],
        "rows": rows,
    }


def _printed(cell: StoredCell) -> StoredCell:
    """The cell with its figures as text. Shares become percentages."""
    printed = dict(cell)
    for key in ("value", "low", "high", "chance"):
        if cell["measure"] == SIMILARITY:
            printed[key] = f"{cell[key]:.3g}"
        else:
            printed[key] = f"{100 * cell[key]:.1f}"
    return printed


def tag_tables(result: dict[str, Any]) -> list[dict[str, Any]]:
    """The language comparison's rows for each kind of tag."""
    arranged = []
    for plot, kind in TAG_KINDS.items():
        rows = [_printed_tag(row) for row in result["tags"] if row["kind"] == kind.name]
        arranged.append({"title": kind.title, "plot": plot, "rows": rows})
    return arranged


def _printed_tag(row: dict[str, Any]) -> dict[str, Any]:
    """Rates are per 100 tokens. Groups are numbered, to keep the differences short."""
    printed = dict(row)
    printed["rates"] = [100 * rate for rate in row["rates"]]
    printed["differences"] = [f"{pair['more'] + 1} > {pair['less'] + 1}" for pair in row["differences"]]
    return printed
