"""A caption set from a table, such as an outside captioner writes."""

from collections import defaultdict
from typing import NamedTuple

from enrich_site.errors import InputError
from enrich_site.tables import read_table
from enrich_site.tables.reading import YES
from retrieval.bank.listing import FILE_COLUMN, NameIndex
from retrieval.captions.sets import check_set, save_captions
from retrieval.models.images import Entry

ALIASES = FILE_COLUMN | dict.fromkeys(("text", "captions", "description", "prediction"), "caption")


class ImportedCaptions(NamedTuple):
    stored: int
    skipped: list[str]  # why, for each row
    table_notes: list[str]


class _PictureFinder:
    """Finds the pictures that a row may mean, in one collection or in all."""

    def __init__(self, collection_id: int | None) -> None:
        entries = Entry.objects.filter(collection=collection_id) if collection_id else Entry.objects.all()
        self.hashes: set[str] = set()
        self.hashes_by_name: dict[str, set[str]] = defaultdict(set)
        for name, sha256 in entries.values_list("name", "image").iterator():
            self.hashes.add(sha256)
            self.hashes_by_name[name].add(sha256)
        self.names = NameIndex(self.hashes_by_name)

    def find(self, sha256: str, file: str) -> set[str]:
        """The hashes of the pictures that match. A known hash comes before the name."""
        if sha256 in self.hashes:
            return {sha256}
        found: set[str] = set()
        for name in self.names.matches(file):
            found |= self.hashes_by_name[name]
        return found


def import_captions(
    data: bytes, file_name: str, name: str, generated: bool = True, collection_id: int | None = None, encoding: str = ""
) -> ImportedCaptions:
    """Store the table's captions as the set called `name`. A picture's first row counts."""
    check_set(name, origin="")
    rows = read_table(data, file_name, ["file", "caption"], ["sha256", "generated"], ALIASES, encoding=encoding)
    finder = _PictureFinder(collection_id)
    texts: dict[str, str] = {}
    skipped = []
    for row in rows:
        found = finder.find(row["sha256"], row["file"])
        reason = _reason_to_skip(found, row["caption"], texts)
        if reason:
            skipped.append(f"Skipped line {row.line}, {row['file']}: {reason}")
        else:
            texts[found.pop()] = row["caption"]
    if not texts:
        first_reason = skipped[0] if skipped else ""
        raise InputError(f"{file_name}: no caption could be imported. {first_reason}")
    # A set that was downloaded from here keeps its mark, whatever the form says.
    marked_generated = any(row["generated"].lower() in YES for row in rows)
    save_captions(name, texts, origin="", generated=generated or marked_generated)
    return ImportedCaptions(len(texts), skipped, rows.notes)


def _reason_to_skip(found: set[str], caption: str, earlier_texts: dict[str, str]) -> str:
    if not found:
        return "no picture has this name"
    if len(found) > 1:
        return "several pictures have this name; choose a collection"
    if not caption:
        return "the caption is empty"
    if any(sha256 in earlier_texts for sha256 in found):
        return "an earlier row has this picture"
    return ""
