"""What people change in the bank."""

from collections.abc import Sequence
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, ProtectedError, QuerySet, RestrictedError
from django.urls import reverse

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from enrich_site.ownership import Deleter, contributed_work
from enrich_site.progress import SILENT, Progress
from enrich_site.uploads import stash
from retrieval.bank.licences import parse_licence
from retrieval.models.images import SIZES, Collection, Entry, Image

ROWS_PER_TRANSACTION = 500


def queue_import(
    user: User,
    files: Sequence[UploadedFile],
    collection: str = "",
    author: str = "",
    licence: str = "",
    encoding: str = "",
) -> Job:
    kinds = [(file.name or "").lower().rpartition(".")[2] for file in files]
    pictures = [kind for kind in kinds if kind not in ("csv", "tsv", "xlsx", "npy")]
    if not pictures:
        raise InputError("Choose the pictures, or a zip of them, together with the table.")
    if "zip" in pictures and len(pictures) > 1:
        raise InputError("Upload a zip without other zips or pictures. A table and vectors may come with it.")
    options: dict[str, Any] = {"collection": collection, "author": author, "licence": licence, "user_id": user.pk}
    options["encoding"] = encoding
    names = [stash(file) for file in files]
    return enqueue("retrieval.bank.importing.import_job", "Import pictures", user=user, files=names, **options)


def edit_entry(entry: Entry, **details: str) -> None:
    for name, value in details.items():
        setattr(entry, name, value.strip())
    entry.licence_code, entry.edited = entry.terms.code, True
    entry.save(update_fields=[*details, "licence_code", "edited"])


def fill_credits(entries: QuerySet[Entry], author: str = "", licence: str = "", progress: Progress = SILENT) -> int:
    """Give an author and a licence to the entries that have none. Return how many fields that filled."""
    filled = 0
    if author:
        filled += _update(entries.filter(author=""), progress, author=author)
    if licence:
        code = parse_licence(licence).code
        filled += _update(entries.filter(licence=""), progress, licence=licence, licence_code=code)
    return filled


def queue_credits(user: User, collection: Collection, **credits: Any) -> Job:
    title = f"Fill in the credits of {collection}"
    return enqueue("retrieval.bank.editing.credits_job", title, user=user, collection_id=collection.pk, **credits)


def credits_job(progress: Progress, collection_id: int, author: str = "", licence: str = "") -> dict[str, Any]:
    filled = fill_credits(Entry.objects.filter(collection=collection_id), author, licence, progress)
    return {"message": f"Filled {filled:,} empty fields.", "url": reverse("bank:collections")}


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
    return sum(map(_remove, progress.track(_batches(entries), "Deleting pictures")))


def _remove(ids: Sequence[int]) -> int:
    entries = Entry.objects.filter(pk__in=ids)
    try:
        with transaction.atomic():
            hashes = list(entries.values_list("image", flat=True))
            entries.delete()
            orphans = Image.objects.filter(pk__in=hashes, entries=None)
            paths = {path for image in orphans for path in (image.original_path, *map(image.path, SIZES))}
            orphans.delete()
    except (ProtectedError, RestrictedError):
        half = len(ids) // 2
        return _remove(ids[:half]) + _remove(ids[half:]) if half else 1
    for path in paths:
        default_storage.delete(path)
    return 0


def queue_removal(deleter: Deleter, collection: Collection) -> Job:
    if collection.kind == Collection.Kind.BOOK and collection.books.exists():
        raise InputError("These are a book's own figures, and stay as long as the book does.")
    last_entry = Entry.objects.aggregate(last=Max("pk", default=0))["last"]
    deleter.check(f"the collection {collection}", contributed_work(collection.contribution_key, "pictures"))
    title = f"Delete the collection {collection}"
    return enqueue(
        "retrieval.bank.editing.removal_job",
        title,
        user=deleter.user,
        collection_id=collection.pk,
        last_entry=last_entry,
    )


def removal_job(progress: Progress, collection_id: int, last_entry: int | None = None) -> dict[str, Any]:
    """Entries after `last_entry` were added while the job waited, perhaps by someone else, and stay."""
    entries = Entry.objects.filter(collection=collection_id)
    remove_entries(entries if last_entry is None else entries.filter(pk__lte=last_entry), progress)
    Collection.objects.filter(pk=collection_id, entries=None).delete()
    message = "The collection is deleted."
    if kept := entries.count():
        message = f"{kept:,} stay, because runs or campaigns use them, or they were added meanwhile."
    return {"message": message, "url": reverse("bank:collections")}


def _batches(entries: QuerySet[Entry]) -> list[list[int]]:
    return list(batches(entries.values_list("pk", flat=True), ROWS_PER_TRANSACTION))


def _update(entries: QuerySet[Entry], progress: Progress, **values: str) -> int:
    return sum(entries.filter(pk__in=ids).update(**values) for ids in progress.track(_batches(entries), "Filling in"))
