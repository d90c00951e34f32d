"""What people do to books from a page or the API."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from retrieval.books.concepts import MAX_CONCEPTS, distinct
from retrieval.models.books import Book, Subsection

MAX_CONCEPT_CHARACTERS = 300


def start_import(upload: str, user: User, *, preview: bool, **choices: Any) -> Job:
    name = PurePosixPath(upload).name
    function, verb = ("preview_job", "Read") if preview else ("import_job", "Import")
    title = f"{verb} {name}"
    return enqueue(f"retrieval.books.jobs.{function}", title, user=user, user_id=user.pk, upload=upload, **choices)


def start_article(article: str, user: User, **choices: Any) -> Job:
    title = f"Fetch “{article}” from Wikipedia"
    return enqueue("retrieval.books.jobs.article_job", title, user=user, user_id=user.pk, article=article, **choices)


def correct_concepts(subsection: Subsection, concepts: Iterable[str]) -> None:
    """Later runs and revisions use these. A run already made holds its own copy."""
    concepts = [concept for concept in concepts if concept.strip()]
    if len(concepts) > MAX_CONCEPTS or any(len(concept) > MAX_CONCEPT_CHARACTERS for concept in concepts):
        raise InputError(f"A subsection takes up to {MAX_CONCEPTS} concepts of {MAX_CONCEPT_CHARACTERS} characters.")
    subsection.concepts, subsection.concepts_corrected = distinct(concepts), True
    subsection.save(update_fields=["concepts", "concepts_corrected"])


def set_subject(book: Book, subject: str) -> None:
    book.subject = " ".join(subject.split())
    Book.objects.filter(slug=book.slug).update(subject=book.subject)
