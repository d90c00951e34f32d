"""A book's profile as a whole. Importing this module loads NumPy."""

from typing import Any

from assignment.profile.overview import size_table, stored_pictures, suggested_pictures
from assignment.profile.text import profile_text
from retrieval.models.books import Book

NOT_MEASURED = {"encoder": None, "q3": None, "q4": None}


def analyses(book: Book) -> dict[str, Any]:
    """Q1 to Q4, and the encoder behind the last two."""
    pictures = stored_pictures(book) or NOT_MEASURED
    return profile_text(book) | pictures


def whole_profile(book: Book) -> dict[str, Any]:
    return {
        "book": book.slug,
        "sizes": size_table(book),
        "suggested_pictures": suggested_pictures(book),
        **analyses(book),
    }
