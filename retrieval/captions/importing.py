"""A caption set from a table, such as an outside captioner writes."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize
from django.urls import reverse

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.tables import read_table
from enrich_site.tables.reading import YES
from enrich_site.uploads import local_copy
from retrieval.bank.importing import FILE_COLUMN, NameIndex
from retrieval.captions.sets import check_set, save_captions
from retrieval.models.images import Entry

ALIASES = FILE_COLUMN | dict.fromkeys(("text", "captions", "description", "prediction"), "caption")


class Imported(NamedTuple):
    stored: int
    skipped: list[str]  # why, for each row
    table_notes: list[str]


def import_job(progress: Progress, file: str, **options: Any) -> dict[str, Any]:
    progress.start("Matching captions to pictures")
    with local_copy(file) as path:
        imported = import_captions(path.read_bytes(), path.name, **options)
    captions = f"{imported.stored:,} caption{pluralize(imported.stored)}"
    return {
        "message": f"{captions} imported, {len(imported.skipped):,} skipped",
        "notes": imported.table_notes + imported.skipped,
        "url": reverse("captions:list"),
    }


def import_captions(
    data: bytes, file_name: str, name: str, generated: bool = True, collection_id: int | None = None, encoding: str = ""
) -> Imported:
    """Store the table's captions as the set called `name`. A picture's first row counts."""
    check_set(name, "")
    rows = read_table(data, file_name, ["file", "caption"], ["sha256", "generated"], ALIASES, encoding=encoding)
    entries = Entry.objects.filter(collection=collection_id) if collection_id else Entry.objects.all()
    hashes = defaultdict(set)
    for entry_name, sha256 in entries.values_list("name", "image").iterator():
        hashes[entry_name].add(sha256)
    index, known = NameIndex(hashes), set().union(*hashes.values())
    texts: dict[str, str] = {}
    notes = []
    for row in rows:
        found = {row["sha256"]} & known or {sha256 for match in index.matches(row["file"]) for sha256 in hashes[match]}
        problems = {
            "no picture has this name": not found,
            "several pictures have this name; choose a collection": len(found) > 1,
            "the caption is empty": not row["caption"],
            "an earlier row has this picture": found & texts.keys(),
        }
        if problem := next((problem for problem, applies in problems.items() if applies), ""):
            notes.append(f"Skipped line {row.line}, {row['file']}: {problem}")
        else:
            texts[found.pop()] = row["caption"]
    if not texts:
        raise InputError(f"{file_name}: no caption could be imported. {''.join(notes[:1])}")
    # A set that was downloaded from here keeps its mark, whatever the form says.
    save_captions(name, texts, "", generated or any(row["generated"].lower() in YES for row in rows))
    return Imported(len(texts), notes, rows.notes)
