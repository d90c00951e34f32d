"""An editor's own pictures."""

from typing import Any

from django.core.files import File

from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.bank.store import NewPicture, collection_named, store_pictures
from retrieval.models.books import Book
from retrieval.models.images import Entry
from retrieval.pixels.limits import MAX_BYTES


def upload_picture(book: Book, user: User, file: "File[bytes]", **details: Any) -> Entry:
    """Add a picture to the bank, in a collection named after the book. `details` are of `Entry.DETAILS`."""
    picture = NewPicture(file.name or "upload", file.read(MAX_BYTES + 1), **details)
    collection = collection_named(f"Uploads for {book.title}", user_id=user.pk)
    report = store_pictures(collection, [picture])
    if report.skipped:
        name, reason = report.skipped[0]
        raise InputError(f"{name}: {reason}")
    return Entry.objects.get(pk=report.entry_ids[0] or 0)
