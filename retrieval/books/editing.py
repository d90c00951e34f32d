"""What people do to books from a page or the API."""

from collections.abc import Iterable

from enrich_site.errors import InputError
from retrieval.books.concepts import distinct
from retrieval.models.books import Book, Subsection
from retrieval.readers.structure import MAX_CONCEPTS

MAX_CONCEPT_CHARACTERS = 300


def correct_concepts(subsection: Subsection, concepts: Iterable[str]) -> None:
    """Later runs and revisions use these. A run already made holds its own copy."""
    concepts = [concept for concept in concepts if concept.strip()]
    if len(concepts) > MAX_CONCEPTS or any(len(concept) > MAX_CONCEPT_CHARACTERS for concept in concepts):
        raise InputError(f"A subsection takes up to {MAX_CONCEPTS} concepts of {MAX_CONCEPT_CHARACTERS} characters.")
    subsection.concepts = distinct(concepts)
    subsection.concepts_corrected = True
    subsection.save(update_fields=["concepts", "concepts_corrected"])


def set_subject(book: Book, subject: str) -> None:
    """For every revision of the book."""
    book.subject = " ".join(subject.split())
    Book.objects.filter(slug=book.slug).update(subject=book.subject)
