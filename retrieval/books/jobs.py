"""Imports that a page or the API asks for.

The readers load lxml and more, which a web process does without, so they are imported when a job runs.
"""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from django.urls import reverse

from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from enrich_site.uploads import local_copy
from retrieval.books.previews import Preview
from retrieval.books.store import StoredBook


@dataclass(frozen=True, kw_only=True)
class BookImportResult(Result):
    books: list[str]  # their slugs


@dataclass(frozen=True, kw_only=True)
class BookPreviewResult(Result):
    levels: list[int]  # our guess
    headings: list[dict[str, Any]]


@job("books.import")
def import_book(progress: Progress, *, upload: str, **choices: Any) -> BookImportResult:
    """`choices` are the keywords of `import_books`."""
    from retrieval.books.importing import import_books

    with local_copy(upload) as path:
        stored = import_books(path, progress=progress, **choices)
    return _stored_result(stored)


@job("books.preview")
def preview_book(progress: Progress, *, upload: str, **choices: Any) -> BookPreviewResult | BookImportResult:
    """`choices` are the keywords of `preview_or_import`."""
    from retrieval.books.importing import preview_or_import

    outcome = preview_or_import(upload, progress, **choices)
    if isinstance(outcome, Preview):
        url = reverse("books:preview", args=[outcome.token])
        return BookPreviewResult(url=url, levels=outcome.guess, headings=outcome.headings())
    return _stored_result(outcome)


@job("books.import_article")
def import_article(
    progress: Progress, *, article: str, preview: bool, **choices: Any
) -> BookPreviewResult | BookImportResult:
    """Fetch an article from Wikipedia, and treat it as an uploaded book."""
    from retrieval.books.wikipedia import stash_article

    upload = stash_article(article, progress)
    if preview:
        return preview_book(progress, upload=upload, **choices)
    return import_book(progress, upload=upload, **choices)


def queue_import(upload: str, user: User, *, preview: bool, **choices: Any) -> Job:
    name = PurePosixPath(upload).name
    if preview:
        return preview_book.enqueue(f"Read {name}", user, upload=upload, user_id=user.pk, **choices)
    return import_book.enqueue(f"Import {name}", user, upload=upload, user_id=user.pk, **choices)


def queue_article(article: str, user: User, *, preview: bool, **choices: Any) -> Job:
    title = f"Fetch “{article}” from Wikipedia"
    return import_article.enqueue(title, user, article=article, preview=preview, user_id=user.pk, **choices)


def _stored_result(stored: list[StoredBook]) -> BookImportResult:
    url = stored[0].book.get_absolute_url() if len(stored) == 1 else reverse("books:list")
    message = " ".join(_describe(each) for each in stored)
    return BookImportResult(message=message, url=url, books=[each.book.slug for each in stored])


def _describe(stored: StoredBook) -> str:
    book = stored.book
    if not stored.changed:
        return f"“{book.title}” is here already, and nothing in it has changed."
    if book.revision == 1:
        return f"Imported “{book.title}”."
    return f"Imported “{book.title}” as revision {book.revision}."
