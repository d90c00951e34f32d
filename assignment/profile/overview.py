"""The parts of a book's profile that need no arithmetic."""

import hashlib
from collections import defaultdict
from typing import Any

from django.db.models import Count, QuerySet

from assignment.curation.overview import is_scored, picture_total
from assignment.curation.revisions import curation_of
from assignment.models.analyses import PictureProfile
from assignment.models.systems import Method
from assignment.runs.plan import Budget
from retrieval.books.queries import current_books
from retrieval.books.subjects import subject_of
from retrieval.models.books import Book, Figure, Section, Subsection


def concepts_digest(book: Book) -> str:
    """Changes with the book's revision, and when an editor corrects its concepts."""
    concepts = Subsection.objects.filter(section__book=book).order_by("pk").values_list("concepts", flat=True)
    return hashlib.sha256(repr((book.pk, book.digest, list(concepts))).encode()).hexdigest()


def suggested_pictures(book: Book) -> int | None:
    """Curate's number, or else that of the last run that left Enrich to itself on the whole book. None if neither."""
    curation = curation_of(book)
    if is_scored(curation):
        return picture_total(curation)
    runs = book.runs.filter(system__method=Method.ENRICH, parameters__budget=Budget.PREDICTED)
    runs = runs.annotate(section_count=Count("sections")).filter(section_count=book.sections.count())
    last = runs.order_by("pk").last()
    return last.placements.count() if last else None


def size_table(book: Book) -> list[dict[str, Any]]:
    """The paper's Table 1: this book and, if there are others, every subject and the total."""
    counts_by_book = {
        "sections": _count_by_book(Section.objects.all(), "book"),
        "subsections": _count_by_book(Subsection.objects.all(), "section__book"),
        "images": _count_by_book(Figure.objects.all(), "subsection__section__book"),
    }
    rows = []
    for name, book_ids in _groups_of_books(book).items():
        row = {"name": name, "books": len(book_ids)}
        for column, counts in counts_by_book.items():
            row[column] = sum(counts.get(pk, 0) for pk in book_ids)
        rows.append(row)
    return rows


def _count_by_book(rows: QuerySet, path_to_book: str) -> dict[int, int]:
    return dict(rows.values_list(path_to_book).annotate(Count("pk")).order_by())


def _groups_of_books(book: Book) -> dict[str, list[int]]:
    """The primary keys of the books behind each row of the size table."""
    groups = {book.title: [book.pk]}
    books = list(current_books())
    if len(books) <= 1:
        return groups
    by_subject = defaultdict(list)
    for other in books:
        subject = subject_of(other.subject, other.title) or "other"
        by_subject[subject].append(other.pk)
    for subject in sorted(by_subject):
        groups[f"All {subject} books here"] = by_subject[subject]
    groups["All books here"] = [other.pk for other in books]
    return groups


def stored_pictures(book: Book) -> dict[str, Any] | None:
    """Q3 and Q4, if they were computed for the book as it is now."""
    stored = PictureProfile.objects.filter(book=book, concepts_digest=concepts_digest(book)).first()
    return stored.result if stored else None
