"""The files that a campaign can be exported as."""

from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain
from typing import Any

from annotation.exports.records import record_lines
from annotation.exports.tables import TABLES, Table
from annotation.models.campaigns import Campaign
from annotation.rating.questions import SEPARATOR
from enrich_site.errors import InputError
from enrich_site.tables import csv_lines

RECORDS = "records.jsonl"
DESCRIPTIONS = {f"{name}.csv": description for name, (_, description) in TABLES.items()} | {
    RECORDS: "Everything, exactly as stored: settings, consent texts, what raters saw, and their work."
}
HIGHLIGHTS_ONLY = {"spans.csv", "matches.csv"}


def export_names(campaign: Campaign) -> list[str]:
    highlighting = campaign.kind == Campaign.Kind.HIGHLIGHTING
    return [name for name in DESCRIPTIONS if highlighting or name not in HIGHLIGHTS_ONLY]


def export_lines(campaign: Campaign, name: str, platform_ids: bool = False) -> Iterator[str]:
    """The file's text in chunks. Raters appear under pseudonyms alone unless `platform_ids`."""
    if name not in export_names(campaign):
        raise InputError(f"“{campaign.name}” has no export {name}. Choose from {', '.join(export_names(campaign))}.")
    if name == RECORDS:
        return record_lines(campaign, platform_ids)
    table = TABLES[name.removesuffix(".csv")][0](campaign, platform_ids)
    return csv_lines(table.header, _as_cells(table))


def file_lines(campaign: Campaign, name: str, platform_ids: bool = False) -> Iterator[str]:
    """As `export_lines`, for saving: without the byte order mark, Excel misreads a CSV file."""
    return chain([] if name == RECORDS else ["\ufeff"], export_lines(campaign, name, platform_ids))


def _as_cells(table: Table) -> Iterator[list[Any]]:
    writers = [(at, CELL_WRITERS[column]) for at, column in enumerate(table.header) if column in CELL_WRITERS]
    for row in map(list, table.rows):
        for at, write in writers:
            row[at] = write(row[at])
        yield row


def _time(moment: datetime | None) -> str | None:
    """UTC, in the one spelling that Excel, pandas and R all read."""
    return moment.isoformat(" ", "seconds").removesuffix("+00:00") if moment else None


CELL_WRITERS: dict[str, Callable[[Any], str | None]] = {
    "rater_flags": SEPARATOR.join,
    **dict.fromkeys(["started_at", "submitted_at", "consented_at", "finished_at"], _time),
}
