"""The one way into the bank."""

import hashlib
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.text import slugify

from enrich_site.errors import InputError
from enrich_site.ownership import note_contribution
from enrich_site.progress import SILENT, Progress
from retrieval.licences import parse_licence
from retrieval.models.images import SIZES, Collection, Entry, Image

BATCH_PICTURES = 200
BATCH_BYTES = 48 * 2**20
MAX_NAME = 500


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


Picture = NewPicture  # ALIAS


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


def collection_named(name: str, kind: str = Collection.Kind.UPLOAD, user_id: int | None = None) -> Collection:
    """The collection of this name and kind, made if it is new, to which this user is about to add."""
    name = " ".join(name.split())[:300] or "Pictures"
    slug = slugify(name, allow_unicode=True)[:180] or "pictures"
    if Collection.objects.filter(slug=slug).exclude(name=name, kind=kind).exists():
        slug += "-" + hashlib.sha256(f"{kind} {name}".encode()).hexdigest()[:6]
    existing = Collection.objects.filter(name=name, kind=kind).first()
    defaults = {"name": name, "kind": kind}
    collection = existing or Collection.objects.get_or_create(slug=slug, defaults=defaults)[0]
    note_contribution(collection.contribution_key, user_id, existed=existing is not None)
    return collection


def store_pictures(collection: Collection, pictures: Sequence[NewPicture], progress: Progress = SILENT) -> StoreReport:
    """Add pictures to a collection. Safe to repeat; call it outside any transaction.

    Files are written before their rows, so a picture in the database always has its files.
    """
    from retrieval.bank.duplicates import assign_groups

    report = StoreReport()
    progress.start("Storing pictures", len(pictures))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for batch in _read_batches(pictures):
            contents = {sha256: data for _, sha256, data in batch if isinstance(data, bytes)}
            known = set(Image.objects.filter(pk__in=contents).values_list("pk", flat=True))
            unseen = [sha256 for sha256 in contents if sha256 not in known]
            outcomes = pool.map(_write_copies, unseen, map(contents.__getitem__, unseen))
            made = dict(zip(unseen, outcomes, strict=True))
            new = [image for image in made.values() if isinstance(image, Image)]
            assign_groups(new)
            rows: list[Entry | None] = []
            for picture, sha256, data in batch:
                outcome = made.get(sha256, data)
                if isinstance(outcome, InputError):
                    report.skipped.append((picture.name, str(outcome)))
                    rows.append(None)
                else:
                    rows.append(_entry(collection, sha256, picture))
            with transaction.atomic():
                Image.objects.bulk_create(new, ignore_conflicts=True)
                ids = _save_entries(collection, list(filter(None, rows)))
            report.added += len(new)
            report.hashes += [row.image_id if row else None for row in rows]
            report.entry_ids += [ids[row.image_id, row.name] if row else None for row in rows]
            progress.advance(len(batch))
    report.known = len(report.hashes) - report.added - len(report.skipped)
    return report


def _read_batches(
    pictures: Iterable[NewPicture],
) -> Iterator[list[tuple[NewPicture, str, bytes | InputError]]]:
    batch: list[tuple[NewPicture, str, bytes | InputError]] = []
    size = 0
    for picture in pictures:
        # A Mac writes accents decomposed, and an old disk may have names that are not Unicode.
        picture.name = unicodedata.normalize("NFC", picture.name.encode(errors="replace").decode().replace("\0", ""))
        try:
            if len(picture.name) > MAX_NAME:
                raise InputError(f"a name of over {MAX_NAME} characters")
            data = picture.data() if callable(picture.data) else picture.data
        except InputError as error:
            batch.append((picture, "", error))
        else:
            batch.append((picture, hashlib.sha256(data).hexdigest(), data))
            size += len(data)
        if len(batch) == BATCH_PICTURES or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _write_copies(sha256: str, data: bytes) -> Image | InputError:
    from retrieval.bank import likeness
    from retrieval.pixels import decoding

    try:
        decoded = decoding.decode(data, SIZES["display"])
    except InputError as error:
        return error.with_traceback(None)  # its frames would keep the pixels alive
    pixels = {size: decoding.fit(decoded.pixels, longest) for size, longest in SIZES.items()}
    sketch = likeness.sketch_of(pixels["thumb"])
    image = Image(
        sha256=sha256,
        group=sha256,
        width=decoded.size[0],
        height=decoded.size[1],
        extension=decoded.extension,
        web_ready=decoded.web_ready,
        sketch=sketch,
        fingerprint=likeness.fingerprints(sketch)[0],
    )
    default_storage.save(image.original_path, ContentFile(data))
    for path, copy in {image.path(size): pixels[size] for size in SIZES}.items():
        if path != image.original_path:
            default_storage.save(path, ContentFile(decoding.encode(copy, image.extension)))
    return image


def _entry(collection: Collection, sha256: str, picture: NewPicture) -> Entry:
    details = {name: getattr(picture, name).replace("\0", "").strip() for name in Entry.DETAILS}
    return Entry(
        collection_id=collection.pk,
        image_id=sha256,
        name=picture.name,
        licence_code=parse_licence(details["licence"]).code,
        **details,
    )


def _save_entries(collection: Collection, rows: list[Entry]) -> dict[tuple[str, str], int]:
    """Add new entries. A known one takes the details given now, unless a person has edited it."""
    # Filtering by collection in SQL would tempt SQLite to scan the whole collection.
    stored = Entry.objects.filter(image__in={row.image_id for row in rows})
    entries = {(e.image_id, e.name): e for e in stored if e.collection_id == collection.pk}
    changed = set()
    for row in rows:
        entry = entries.setdefault((row.image_id, row.name), row)
        for name in Entry.DETAILS:
            value = getattr(row, name)
            if value and value != getattr(entry, name) and not entry.edited:
                setattr(entry, name, value)
                entry.licence_code = entry.terms.code
                changed.add((entry.image_id, entry.name))
    Entry.objects.bulk_create(
        [entry for key, entry in entries.items() if entry.pk is None or key in changed],
        update_conflicts=True,
        unique_fields=["image", "collection", "name"],
        update_fields=[*Entry.DETAILS, "licence_code"],
    )
    return {key: entry.pk for key, entry in entries.items()}
