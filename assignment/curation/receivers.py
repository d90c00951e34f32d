"""Curation follows a book's imports, so that its pages only read."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from assignment.curation.returned import adopt
from assignment.curation.revisions import curation_of
from retrieval.books.own_export.pictures import ReturnedPicture
from retrieval.books.signals import book_imported
from retrieval.models.books import Book


@receiver(book_imported)
def follow_import(
    book: Book, returned: Sequence[ReturnedPicture] = (), user_id: int | None = None, **kwargs: Any
) -> None:
    """Begin the book's curation, or carry it over to the new revision."""
    curation = curation_of(book)
    if returned and curation.book == book:
        adopt(curation, returned, user_id)
