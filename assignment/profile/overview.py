"""The parts of a book's profile that need no arithmetic."""

import hashlib
from typing import Any

from django.db.models import Count

from assignment.models.analyses import PictureProfile
from retrieval.books.queries import current_books
from retrieval.models.books import Book, Figure, Section, Subsection


def concepts_digest(book: Book) -> str:
    """Changes with the book's revision, and when an editor corrects its concepts."""
    concepts = Subsection.objects.filter(section__book=book).order_by("pk").values_list("concepts", flat=True)
    return hashlib.sha256(repr((book.pk, book.digest, list(concepts))).encode()).hexdigest()


def size_table(book: Book) -> list[dict[str, Any]]:
    """The paper's Table 1: this book and, if there are others, every subject and the total."""
    from retrieval.books.subjects import subject_of

    counted = {
        "sections": Section.objects.values_list("book"),
        "subsections": Subsection.objects.values_list("section__book"),
        "images": Figure.objects.values_list("subsection__section__book"),
    }
    counts = {name: dict(rows.annotate(Count("pk")).order_by()) for name, rows in counted.items()}
    groups, books = {book.title: [book.pk]}, list(current_books())
    if len(books) > 1:
        for subject, pk in sorted((subject_of(one.subject, one.title) or "other", one.pk) for one in books):
            groups.setdefault(f"All {subject} books here", []).append(pk)
        groups["All books here"] = [one.pk for one in books]
    return [
        {"name": title, "books": len(keys), **{name: sum(n.get(pk, 0) for pk in keys) for name, n in counts.items()}}
        for title, keys in groups.items()
    ]


def stored_pictures(book: Book) -> dict[str, Any] | None:
    """Q3 and Q4, if they were computed for the book as it is now."""
    stored = PictureProfile.objects.filter(book=book, concepts_digest=concepts_digest(book)).first()
    return stored.result if stored else None


def analyses(book: Book) -> dict[str, Any]:
    """Q1 to Q4, and the encoder behind the last two."""
    from assignment.profile.text import profile_text

    pictures = stored_pictures(book) or dict.fromkeys(["encoder", "q3", "q4"])
    return {**profile_text(book), **pictures}


def whole_profile(book: Book) -> dict[str, Any]:
    return {"book": book.slug, "sizes": size_table(book), **analyses(book)}
