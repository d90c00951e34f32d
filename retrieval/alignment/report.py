"""Results arranged as the paper's tables."""

from collections.abc import Sequence
from typing import Any

from retrieval.alignment.methods import (
    CAPTION_METHODS,
    DEFAULT_METHOD,
    LABELS,
    SIMILARITY,
    TO_IMAGE,
    TO_SENTENCE,
    VISIBLE,
)

TAG_KINDS = {"words": ("part of speech", "Parts of speech"), "entities": ("named entity", "Named entities")}
LEVELS = ("paired", "paragraph", "article", "entire set")
TABLES = (
    ("Image to sentence, top-1", TO_SENTENCE, "top-1", "Table 3"),
    ("Image to sentence, top-5", TO_SENTENCE, "top-5", "Table 3"),
    ("Sentence to image, top-1", TO_IMAGE, "top-1", "Table 2"),
    ("Sentence to image, top-5", TO_IMAGE, "top-5", "Table 2"),
    ("Telling matched sentences from unmatched ones, AUC", VISIBLE, "AUC", ""),
    ("Mean score, sentence to image", TO_IMAGE, SIMILARITY, "Table 6"),
    ("Mean score, image to sentence", TO_SENTENCE, SIMILARITY, "Table 7"),
)


def row_label(method: str, captions: str) -> str:
    if method not in (*CAPTION_METHODS, DEFAULT_METHOD):
        return LABELS[method]
    return f"{LABELS[method]}, {captions or 'no'} captions"


def _printed(cell: dict[str, Any]) -> dict[str, Any]:
    pattern = "{:.3g}" if cell["measure"] == SIMILARITY else "{:.1%}"
    return cell | {key: pattern.format(cell[key]).rstrip("%") for key in ("value", "low", "high", "chance")}


def tables(cells: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each table has `columns` (one of their cells, for chance and counts) and `rows` of (label, cells)."""
    arranged = []
    for title, direction, measure, paper in TABLES:
        own = [_printed(cell) for cell in cells if (cell["direction"], cell["measure"]) == (direction, measure)]
        columns = {(LEVELS.index(cell["level"]), cell["sentences"] != "matched"): cell for cell in own}
        ordered = [columns[key] for key in sorted(columns)]
        rows: dict[str, dict[tuple[str, str], dict[str, Any]]] = {}
        for cell in own:
            rows.setdefault(row_label(cell["method"], cell["captions"]), {})[cell["level"], cell["sentences"]] = cell
        if rows:
            lines = [(label, [row.get((c["level"], c["sentences"])) for c in ordered]) for label, row in rows.items()]
            shares = measure != SIMILARITY
            as_shown = direction == TO_IMAGE and any(cell["sentences"] == "all" for cell in ordered)
            arranged.append(
                {
                    "title": title,
                    "paper": paper,
                    "shares": shares,
                    "as_shown": as_shown,
                    "columns": ordered,
                    "rows": lines,
                }
            )
    return arranged


def tag_tables(result: dict[str, Any]) -> list[dict[str, Any]]:
    """The language comparison's rows for each kind of tag. Groups are numbered, to keep the differences short."""
    return [
        {
            "title": title,
            "plot": plot,
            "rows": [
                row
                | {"rates": [100 * rate for rate in row["rates"]]}
                | {"differences": [f"{pair['more'] + 1} > {pair['less'] + 1}" for pair in row["differences"]]}
                for row in result["tags"]
                if row["kind"] == kind
            ],
        }
        for plot, (kind, title) in TAG_KINDS.items()
    ]
