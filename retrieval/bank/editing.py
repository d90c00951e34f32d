"""What people change in the bank."""

from collections.abc import Sequence

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import ProtectedError, QuerySet, RestrictedError

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.ownership import Deleter, contributed_work
from enrich_site.progress import SILENT, Progress
from retrieval.licences import parse_licence
from retrieval.models.images import SIZES, Collection, Entry, Image

ROWS_PER_TRANSACTION = 500


def edit_entry(entry: Entry, **details: str) -> None:
    """Set some of `Entry.DETAILS`. A later import leaves them as they are."""
    for name, value in details.items():
        setattr(entry, name, value.strip())
    if not Entry.objects.filter(pk=entry.pk, caption=entry.caption).exists():
        entry.caption_language = ""  # The new caption may be a translation.
    entry.licence_code = entry.terms.code
    entry.edited = True
    entry.save(update_fields=[*details, "caption_language", "licence_code", "edited"])


def fill_credits(entries: QuerySet[Entry], author: str = "", licence: str = "", progress: Progress = SILENT) -> int:
    """Give an author and a licence to the entries that have none. Return how many fields that filled."""
    filled = 0
    if author:
        filled += _update(entries.filter(author=""), progress, author=author)
    if licence:
        code = parse_licence(licence).code
        filled += _update(entries.filter(licence=""), progress, licence=licence, licence_code=code)
    return filled


def set_blocked(image: Image, blocked: bool) -> None:
    """A blocked picture is never suggested, at any size."""
    Image.objects.filter(group=image.group).update(blocked=blocked)
    image.blocked = blocked


def separate(image: Image) -> None:
    """Take a picture out of its group of near-duplicates."""
    with transaction.atomic():
        others = Image.objects.filter(group=image.group).exclude(pk=image.pk)
        if other := others.first():
            others.update(group=other.pk)
        image.group = image.pk
        image.save(update_fields=["group"])


def remove_entry(entry: Entry, deleter: Deleter) -> None:
    if entry.collection.kind != Collection.Kind.BOOK:
        # Who added which picture is not recorded, so it may be any contributor's.
        works = contributed_work(entry.collection.contribution_key, "part of a collection")
        deleter.check(entry.name, works)
    if entry.collection.kind == Collection.Kind.BOOK or _remove([entry.pk]):
        raise InputError(f"A book, a run or a campaign uses {entry.name}, so it stays. You can block it instead.")


def remove_entries(entries: QuerySet[Entry], progress: Progress = SILENT) -> int:
    """Remove entries, and pictures that have no other. Return how many stay because they are in use."""
    kept = 0
    for ids in progress.track(_batches(entries), "Deleting pictures"):
        kept += _remove(ids)
    return kept


def _remove(ids: Sequence[int]) -> int:
    """Remove these entries, and return how many stay. A batch with one in use is halved until that one is found."""
    try:
        paths = _delete_rows(ids)
    except (ProtectedError, RestrictedError):
        if len(ids) == 1:
            return 1
        half = len(ids) // 2
        return _remove(ids[:half]) + _remove(ids[half:])
    for path in paths:
        default_storage.delete(path)
    return 0


@transaction.atomic
def _delete_rows(ids: Sequence[int]) -> set[str]:
    """Delete entries and the pictures that only they held. Return the paths of those pictures' files."""
    entries = Entry.objects.filter(pk__in=ids)
    hashes = list(entries.values_list("image", flat=True))
    entries.delete()
    orphans = Image.objects.filter(pk__in=hashes, entries=None)
    paths = set()
    for image in orphans:
        paths.add(image.original_path)
        paths.update(image.path(size) for size in SIZES)
    orphans.delete()
    return paths


def remove_collection(collection_id: int, last_entry: int | None, progress: Progress) -> int:
    """Delete a collection, unless some of its entries must stay. Return how many do.

    Entries after `last_entry` were added while the job waited, perhaps by someone else, and stay too.
    """
    entries = Entry.objects.filter(collection=collection_id)
    doomed = entries if last_entry is None else entries.filter(pk__lte=last_entry)
    remove_entries(doomed, progress)
    Collection.objects.filter(pk=collection_id, entries=None).delete()
    return entries.count()


def _batches(entries: QuerySet[Entry]) -> list[list[int]]:
    return list(batches(entries.values_list("pk", flat=True), ROWS_PER_TRANSACTION))


def _update(entries: QuerySet[Entry], progress: Progress, **values: str) -> int:
    updated = 0
    for ids in progress.track(_batches(entries), "Filling in"):
        updated += entries.filter(pk__in=ids).update(**values)
    return updated
