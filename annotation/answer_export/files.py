"""The files that a campaign can be exported as."""

from collections.abc import Iterator
from itertools import chain

from annotation.answer_export.records import record_lines
from annotation.answer_export.tables import TABLES
from annotation.models.campaigns import Campaign
from annotation.rating.allocation import release_expired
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
    release_expired()  # Or the first pages of an abandoned task would still be marked as counted.
    if name == RECORDS:
        return record_lines(campaign, platform_ids)
    build, _ = TABLES[name.removesuffix(".csv")]
    return csv_lines(*build(campaign, platform_ids))


def file_lines(campaign: Campaign, name: str, platform_ids: bool = False) -> Iterator[str]:
    """As `export_lines`, for saving: without the byte order mark, Excel misreads a CSV file."""
    return chain([] if name == RECORDS else ["\ufeff"], export_lines(campaign, name, platform_ids))
