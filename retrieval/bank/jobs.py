"""The bank's jobs. Importing and searching load NumPy and Pillow, so those modules are imported when they run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Max
from django.urls import reverse

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.ownership import Deleter, contributed_work
from enrich_site.progress import Progress
from enrich_site.uploads import stash
from retrieval.bank import editing
from retrieval.encoders.jobs import queue_embedding
from retrieval.models.images import Collection, Entry


@dataclass(frozen=True, kw_only=True)
class NearestPictures(Result):
    results: list[dict[str, Any]]  # each with an `image` hash and a `score`, the best first
    pending: int  # pictures that have no vector yet
    weak: bool = False  # Nothing fits the text well, and these are only the nearest.


@job("bank.import")
def import_pictures(
    progress: Progress,
    *,
    files: list[str],
    user_id: int,
    collection: str = "",
    author: str = "",
    licence: str = "",
    encoding: str = "",
) -> Result:
    from retrieval.bank.importing import Options, import_uploads

    options = Options(collection, author, licence, encoding=encoding, user_id=user_id)
    target, report = import_uploads(files, options, progress)
    queue_embedding(User.objects.filter(pk=user_id).first(), target)
    return Result(message=report.summary, notes=report.notes, url=target.get_absolute_url())


@job("bank.set_credits")
def set_credits(progress: Progress, *, collection_id: int, author: str = "", licence: str = "") -> Result:
    entries = Entry.objects.filter(collection=collection_id)
    filled = editing.fill_credits(entries, author, licence, progress)
    return Result(message=f"Filled {filled:,} empty fields.", url=reverse("bank:collections"))


@job("bank.delete_collection")
def delete_collection(progress: Progress, *, collection_id: int, last_entry: int | None = None) -> Result:
    kept = editing.remove_collection(collection_id, last_entry, progress)
    message = "The collection is deleted."
    if kept:
        message = f"{kept:,} stay, because runs or campaigns use them, or they were added meanwhile."
    return Result(message=message, url=reverse("bank:collections"))


@job("bank.search", lane=Job.Lane.ASK)
def search_pictures(
    progress: Progress,
    *,
    text: str = "",
    image: str = "",
    upload: str = "",
    collection_id: int | None = None,
    licences: Sequence[str] = (),
    limit: int = 60,
) -> NearestPictures:
    """Search by words, by the hash of a stored picture, or by an uploaded one."""
    from retrieval.bank import nearest, text_search

    if image or upload:
        query = nearest.example_vector(image, upload)
        scores, pending = nearest.nearest_pictures(query, collection_id, licences, limit)
        return NearestPictures(results=_results(scores), pending=pending)
    matches = text_search.search_by_text(text, collection_id, licences, limit)
    return NearestPictures(results=_results(matches.scores), pending=matches.pending, weak=matches.weak)


def _results(scores: Mapping[str, float | None]) -> list[dict[str, Any]]:
    return [{"image": sha256, "score": score} for sha256, score in scores.items()]


def queue_import(
    user: User,
    files: Sequence[UploadedFile],
    collection: str = "",
    author: str = "",
    licence: str = "",
    encoding: str = "",
) -> Job:
    extensions = [(file.name or "").lower().rpartition(".")[2] for file in files]
    pictures = [extension for extension in extensions if extension not in ("csv", "tsv", "xlsx", "npy")]
    if not pictures:
        raise InputError("Choose the pictures, or a zip of them, together with the table.")
    if "zip" in pictures and len(pictures) > 1:
        raise InputError("Upload a zip without other zips or pictures. A table and vectors may come with it.")
    return import_pictures.enqueue(
        "Import pictures",
        user,
        files=[stash(file) for file in files],
        user_id=user.pk,
        collection=collection,
        author=author,
        licence=licence,
        encoding=encoding,
    )


def queue_credits(user: User, collection: Collection, author: str = "", licence: str = "") -> Job:
    title = f"Fill in the credits of {collection}"
    return set_credits.enqueue(title, user, collection_id=collection.pk, author=author, licence=licence)


def queue_removal(deleter: Deleter, collection: Collection) -> Job:
    if collection.kind == Collection.Kind.BOOK and collection.books.exists():
        raise InputError("These are a book's own figures, and stay as long as the book does.")
    last_entry = Entry.objects.aggregate(last=Max("pk", default=0))["last"]
    deleter.check(f"the collection {collection}", contributed_work(collection.contribution_key, "pictures"))
    title = f"Delete the collection {collection}"
    return delete_collection.enqueue(title, deleter.user, collection_id=collection.pk, last_entry=last_entry)
