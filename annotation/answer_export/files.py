"""The files that a campaign can be exported as."""

from collections.abc import Iterable, Iterator
from itertools import chain

from annotation.answer_export import tables
from annotation.answer_export.records import record_lines
from annotation.models.campaigns import Campaign
from annotation.rating.allocation import release_expired
from annotation.tasks.export import ExportTable
from annotation.tasks.kind import TaskKind, all_kinds, kind_of
from enrich_site.errors import InputError
from enrich_site.tables import csv_lines

RECORDS = "records.jsonl"
RECORDS_DESCRIPTION = "Everything, exactly as stored: settings, consent texts, what raters saw, and their work."
BYTE_ORDER_MARK = "\ufeff"


def export_descriptions(campaign: Campaign) -> dict[str, str]:
    """What each of the campaign's files holds, by its name."""
    descriptions = {name: table.description for name, table in _tables_of([kind_of(campaign)]).items()}
    descriptions[RECORDS] = RECORDS_DESCRIPTION
    return descriptions


def export_names(campaign: Campaign) -> list[str]:
    return list(export_descriptions(campaign))


def all_export_names() -> list[str]:
    """The files that a campaign of some kind has."""
    return [*_tables_of(all_kinds().values()), RECORDS]


def export_lines(campaign: Campaign, name: str, platform_ids: bool = False) -> Iterator[str]:
    """The file's text in chunks. Raters appear under pseudonyms alone unless `platform_ids`."""
    if name not in export_names(campaign):
        raise InputError(f"“{campaign.name}” has no export {name}. Choose from {', '.join(export_names(campaign))}.")
    release_expired()  # Or the first pages of an abandoned task would still be marked as counted.
    if name == RECORDS:
        return record_lines(campaign, platform_ids)
    table = _tables_of([kind_of(campaign)])[name]
    header, rows = table.read(campaign, platform_ids)
    return csv_lines(header, rows)


def file_lines(campaign: Campaign, name: str, platform_ids: bool = False) -> Iterator[str]:
    """As `export_lines`, for saving: without the byte order mark, Excel misreads a CSV file."""
    lines = export_lines(campaign, name, platform_ids)
    if name == RECORDS:
        return lines
    return chain([BYTE_ORDER_MARK], lines)


def _tables_of(kinds: Iterable[TaskKind]) -> dict[str, ExportTable]:
    found = {"answers.csv": tables.ANSWERS}
    for kind in kinds:
        found.update(kind.export_tables)
    found["participants.csv"] = tables.PARTICIPANTS
    found["items.csv"] = tables.ITEMS
    return found
