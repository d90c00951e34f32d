"""Deleting books, and what a failed import wrote."""

from django.core.files.storage import default_storage

from retrieval.bank.editing import remove_entries
from retrieval.models.books import Book
from retrieval.models.images import Collection


def delete_book(book: Book) -> None:
    """Every revision, with its runs, its curation and the figures that nothing else uses.

    Campaigns hold their own copies of the text, and keep their pictures.
    """
    revisions = Book.objects.filter(slug=book.slug)
    originals = set(revisions.values_list("original", flat=True))
    revisions.delete()
    for name in originals:
        forget_original(name)
    _clear(book.collection)


def discard_revision(book: Book, entries_after: int | None = None) -> None:
    """Undo an unfinished import. Entries up to `entries_after` were there before it."""
    book.delete()
    forget_original(book.original)
    _clear(book.collection, entries_after)


def forget_original(name: str) -> None:
    if name and not Book.objects.filter(original=name).exists():
        default_storage.delete(name)


def _clear(collection: Collection, entries_after: int | None = None) -> None:
    if collection.books.filter(revision=None).exists():
        return  # Another import of this book is at work.
    if not collection.books.exists():
        # What another book's curation has taken from it stays.
        if not remove_entries(collection.entries.all()):
            collection.delete()
    elif entries_after is not None:
        remove_entries(collection.entries.filter(pk__gt=entries_after, figures=None))
