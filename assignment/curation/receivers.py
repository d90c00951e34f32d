"""Curation follows a book's imports, so that its pages only read."""

from typing import Any

from django.dispatch import receiver

from assignment.curation.revisions import curation_of
from retrieval.books.signals import book_imported
from retrieval.models.books import Book


@receiver(book_imported)
def follow_import(book: Book, **kwargs: Any) -> None:
    """Begin the book's curation, or carry it over to the new revision."""
    curation_of(book)
