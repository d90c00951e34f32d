"""The one way into the bank."""

import hashlib
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.text import slugify

from enrich_site.errors import InputError
from enrich_site.ownership import note_contribution
from enrich_site.progress import SILENT, Progress
from retrieval.licences import parse_licence
from retrieval.models.images import Collection, Entry, Image
from retrieval.picture_text.jobs import queue_reading

BATCH_PICTURES = 200
BATCH_BYTES = 48 * 2**20
MAX_NAME = 500
MAX_LANGUAGE = 35


@dataclass
class NewPicture:
    """`data` may be a function, called once; an InputError from it skips the picture."""

    name: str
    data: bytes | Callable[[], bytes]
    caption: str = ""
    alt: str = ""
    author: str = ""
    licence: str = ""
    source: str = ""
    caption_language: str = ""  # of the alt text too; empty if the source does not say


@dataclass
class StoreReport:
    """`hashes` and `entry_ids` follow the order of the input, with None for a skipped picture."""

    hashes: list[str | None] = field(default_factory=list)
    entry_ids: list[int | None] = field(default_factory=list)
    added: int = 0
    known: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"{self.added} added, {self.known} known already, {len(self.skipped)} skipped"

    @property
    def notes(self) -> list[str]:
        return [f"Skipped {name}: {reason.removeprefix(name + ': ')}" for name, reason in self.skipped]


@dataclass
class _ReadPicture:
    """A picture whose bytes were asked for. With a `problem` it is skipped."""

    picture: NewPicture
    data: bytes = b""
    sha256: str = ""
    problem: InputError | None = None


def collection_named(name: str, kind: str = Collection.Kind.UPLOAD, user_id: int | None = None) -> Collection:
    """The collection of this name and kind, made if it is new, to which this user is about to add."""
    name = " ".join(name.split())[:300] or "Pictures"
    collection = Collection.objects.filter(name=name, kind=kind).first()
    existed = collection is not None
    if collection is None:
        slug = slugify(name, allow_unicode=True)[:180] or "pictures"
        if Collection.objects.filter(slug=slug).exclude(name=name, kind=kind).exists():
            slug += "-" + hashlib.sha256(f"{kind} {name}".encode()).hexdigest()[:6]
        collection, _ = Collection.objects.get_or_create(slug=slug, defaults={"name": name, "kind": kind})
    note_contribution(collection.contribution_key, user_id, existed=existed)
    return collection


def store_pictures(collection: Collection, pictures: Sequence[NewPicture], progress: Progress = SILENT) -> StoreReport:
    """Add pictures to a collection. Safe to repeat; call it outside any transaction.

    Files are written before their rows, so a picture in the database always has its files. The text in
    new pictures is read later, by a job.
    """
    report = StoreReport()
    progress.start("Storing pictures", len(pictures))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for batch in _read_batches(pictures):
            new_images = _write_new_images(batch, pool)
            entries = [_entry(collection, read) for read in batch if not read.problem]
            with transaction.atomic():
                Image.objects.bulk_create(new_images, ignore_conflicts=True)
                entry_ids = _save_entries(collection, entries)
            if new_images:
                queue_reading()
            report.added += len(new_images)
            _record(report, batch, entry_ids)
            progress.advance(len(batch))
    report.known = len(report.hashes) - report.added - len(report.skipped)
    return report


def _read_batches(pictures: Iterable[NewPicture]) -> Iterator[list[_ReadPicture]]:
    """Read a few pictures at a time, to bound the memory."""
    batch = []
    size = 0
    for picture in pictures:
        read = _read(picture)
        batch.append(read)
        size += len(read.data)
        if len(batch) == BATCH_PICTURES or size > BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _read(picture: NewPicture) -> _ReadPicture:
    # A Mac writes accents decomposed, and an old disk may have names that are not Unicode.
    name = picture.name.encode(errors="replace").decode().replace("\0", "")
    picture.name = unicodedata.normalize("NFC", name)
    if len(picture.name) > MAX_NAME:
        return _ReadPicture(picture, problem=InputError(f"a name of over {MAX_NAME} characters"))
    try:
        data = picture.data() if callable(picture.data) else picture.data
    except InputError as error:
        return _ReadPicture(picture, problem=error)
    return _ReadPicture(picture, data, hashlib.sha256(data).hexdigest())


def _write_new_images(batch: list[_ReadPicture], pool: ThreadPoolExecutor) -> list[Image]:
    """Write the files of the pictures that the bank lacks, and return their unsaved rows.

    One that cannot be decoded gets its `problem` set.
    """
    # Both load NumPy and Pillow.
    from retrieval.bank.copies import write_copies
    from retrieval.bank.duplicates import assign_groups

    unseen = {read.sha256: read.data for read in batch if not read.problem}
    for known in Image.objects.filter(pk__in=list(unseen)).values_list("pk", flat=True):
        del unseen[known]
    written = pool.map(write_copies, unseen.keys(), unseen.values())
    outcomes = dict(zip(unseen, written, strict=True))
    for read in batch:
        outcome = outcomes.get(read.sha256)
        if isinstance(outcome, InputError):
            read.problem = outcome
    new_images = [outcome for outcome in outcomes.values() if isinstance(outcome, Image)]
    assign_groups(new_images)
    return new_images


def _entry(collection: Collection, read: _ReadPicture) -> Entry:
    details = {name: getattr(read.picture, name).replace("\0", "").strip() for name in Entry.DETAILS}
    return Entry(
        collection_id=collection.pk,
        image_id=read.sha256,
        name=read.picture.name,
        caption_language=read.picture.caption_language[:MAX_LANGUAGE],
        licence_code=parse_licence(details["licence"]).code,
        **details,
    )


def _save_entries(collection: Collection, given: list[Entry]) -> dict[tuple[str, str], int]:
    """Add new entries, and return the ids of all by (hash, name).

    A known entry takes the details given now, unless a person has edited it.
    """
    entries = {}
    for stored in Entry.objects.filter(image__in={entry.image_id for entry in given}):
        # Filtering by collection in SQL would tempt SQLite to scan the whole collection.
        if stored.collection_id == collection.pk:
            entries[stored.image_id, stored.name] = stored
    changed = set()
    for new in given:
        key = (new.image_id, new.name)
        entry = entries.setdefault(key, new)
        if not entry.edited and _take_details(entry, new):
            changed.add(key)
    Entry.objects.bulk_create(
        [entry for key, entry in entries.items() if entry.pk is None or key in changed],
        update_conflicts=True,
        unique_fields=["image", "collection", "name"],
        update_fields=[*Entry.DETAILS, "caption_language", "licence_code"],
    )
    return {key: entry.pk for key, entry in entries.items()}


def _take_details(entry: Entry, new: Entry) -> bool:
    """Copy the details that `new` states, and return whether any differed."""
    changed = False
    if new.caption and new.caption != entry.caption:
        entry.caption_language = new.caption_language
    for name in Entry.DETAILS:
        value = getattr(new, name)
        if value and value != getattr(entry, name):
            setattr(entry, name, value)
            changed = True
    if changed:
        entry.licence_code = entry.terms.code
    return changed


def _record(report: StoreReport, batch: list[_ReadPicture], entry_ids: dict[tuple[str, str], int]) -> None:
    for read in batch:
        if read.problem:
            report.skipped.append((read.picture.name, str(read.problem)))
            report.hashes.append(None)
            report.entry_ids.append(None)
        else:
            report.hashes.append(read.sha256)
            report.entry_ids.append(entry_ids[read.sha256, read.picture.name])
