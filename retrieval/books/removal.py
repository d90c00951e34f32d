"""Deleting books, and what a failed import wrote."""

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import transaction

from enrich_site.models import User
from enrich_site.ownership import Deleter, Work, contributed_work, counted_work, forget_contributions
from retrieval.bank.editing import remove_entries
from retrieval.models.alignment import Analysis
from retrieval.models.books import Book
from retrieval.models.evaluations import Evaluation
from retrieval.models.images import Collection


def contribution_key(book: Book) -> str:
    return f"book:{book.slug}"


def delete_book(book: Book, deleter: Deleter) -> None:
    """Every revision, with its runs, its curation and the figures that nothing else uses.

    Campaigns hold their own copies of the text, and keep their pictures.
    """
    revisions = Book.objects.filter(slug=book.slug)
    with transaction.atomic():
        # On PostgreSQL the lock keeps a new run from arriving between the check and the deletion.
        originals = set(revisions.select_for_update().values_list("original", flat=True))
        deleter.check(f"“{book.title}”", _work_in(book, deleter.user))
        revisions.delete()
        forget_contributions(contribution_key(book))
    for name in originals:
        forget_original(name)
    _tidy_collection(book.collection)


def _work_in(book: Book, user: User) -> list[Work]:
    """What would go with the book, and whose it is."""
    # By name, because these belong to an app that imports this one.
    runs = apps.get_model("assignment.Run").objects.filter(book__slug=book.slug)
    decisions = apps.get_model("assignment.Decision").objects.filter(curation__slug=book.slug, undone=False)
    works = contributed_work(contribution_key(book), "an import of the book")
    works += counted_work(runs, "created_by", "run")
    works += counted_work(decisions, "editor", "curation decision")
    # These do not record who asked for them, but only a researcher can have.
    evaluated = Evaluation.objects.filter(book__slug=book.slug).exists()
    analysed = Analysis.objects.filter(book__slug=book.slug).exists()
    if (evaluated or analysed) and not user.is_researcher:
        works.append(Work("evaluations or analyses", "researchers"))
    return works


def discard_revision(book: Book, entries_after: int | None = None) -> None:
    """Undo an unfinished import. Entries up to `entries_after` were there before it."""
    book.delete()
    forget_original(book.original)
    _tidy_collection(book.collection, entries_after)


def forget_original(name: str) -> None:
    """Delete an author's file, unless a revision still has it."""
    if name and not Book.objects.filter(original=name).exists():
        default_storage.delete(name)


def _tidy_collection(collection: Collection, entries_after: int | None = None) -> None:
    """Remove the figures that no revision needs any more, and the collection with the last revision."""
    if collection.books.filter(revision=None).exists():
        return  # Another import of this book is at work.
    if not collection.books.exists():
        # What another book's curation has taken from it stays.
        if not remove_entries(collection.entries.all()):
            collection.delete()
    elif entries_after is not None:
        remove_entries(collection.entries.filter(pk__gt=entries_after, figures=None))
