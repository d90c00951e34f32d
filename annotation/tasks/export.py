"""The shape of a table that a campaign can be exported as."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from annotation.models.campaigns import Campaign


class ExportRows(NamedTuple):
    header: list[str]
    rows: Iterable[Sequence[Any]]


class ExportTable(NamedTuple):
    description: str
    read: Callable[[Campaign, bool], ExportRows]  # takes the campaign, and whether to add platform ids
