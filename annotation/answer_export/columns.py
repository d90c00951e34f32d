"""Columns that several tables share. Each maps a column's name to the ORM lookup that fills it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db.models import Expression, QuerySet, TextField
from django.db.models.functions import Cast, Left

from annotation.tasks.export import ExportRows
from annotation.tasks.questions import SEPARATOR

FLAGS_COLUMN = "rater_flags"
ITEM = {"item": "position", "book": "passage__book", "subject": "passage__subject", "passage": "passage__key"}
PICTURE = {"subsection": "subsection", "image": "name", "image_sha256": "image", "image_position": "position"}
RATER = {"rater": "pseudonym", "group": "group", "excluded": "excluded", FLAGS_COLUMN: "flags"}
PLATFORM_IDS = {"platform_id": "external_id", "platform_submission": "session_id"}


def through(relation: str, columns: Mapping[str, str]) -> dict[str, str]:
    """The same columns, for a model that reaches theirs through `relation`."""
    return {name: f"{relation}__{lookup}" for name, lookup in columns.items()}


def named_alike(*fields: str) -> dict[str, str]:
    """Columns that have the names of their fields."""
    return {field: field for field in fields}


def rater_columns(platform_ids: bool) -> dict[str, str]:
    return RATER | PLATFORM_IDS if platform_ids else RATER


def answer_columns(platform_ids: bool) -> dict[str, str]:
    return {
        **through("page__task__item", ITEM),
        **through("page", named_alike("system", "position")),
        **through("item_picture", PICTURE),
        **named_alike("question", "value", "score"),
        **through("page__task__participant", rater_columns(platform_ids)),
        **through("page", named_alike("started_at", "submitted_at", "seconds")),
        **through("page__task", {"counted": "holds_place", "surplus": "surplus"}),
        **through("page", named_alike("repeated", "speeding", "whole_paragraph", "guess_shown")),
    }


def select(queryset: QuerySet[Any], columns: Mapping[str, str | Expression]) -> ExportRows:
    """Rows are read in chunks from one query, so memory stays flat and a table is one moment's state."""
    header = list(columns)
    cells = [_cell(lookup) for lookup in columns.values()]
    rows = queryset.values_list(*cells).iterator()
    if FLAGS_COLUMN in columns:
        return ExportRows(header, _join_flags(rows, header.index(FLAGS_COLUMN)))
    return ExportRows(header, rows)


def _cell(lookup: str | Expression) -> str | Expression:
    """Times are in UTC and to the second, the one spelling that Excel, pandas and R all read."""
    if isinstance(lookup, str) and lookup.endswith("_at"):
        return Left(Cast(lookup, TextField()), len("2000-01-01 00:00:00"), output_field=TextField())
    return lookup


def _join_flags(rows: Iterable[tuple[Any, ...]], index: int) -> Iterator[list[Any]]:
    for row in rows:
        cells = list(row)
        cells[index] = SEPARATOR.join(cells[index])
        yield cells
