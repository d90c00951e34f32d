"""Imports that a page or the API has started."""

from typing import Any

from django.core.files import File
from django.urls import reverse

from enrich_site.progress import Progress
from enrich_site.uploads import local_copy, stash
from retrieval.books import previews
from retrieval.books.importing import check_books, import_books, store_books
from retrieval.books.store import Stored
from retrieval.books.wikipedia import saved_article
from retrieval.readers.formats import open_books


def import_job(progress: Progress, upload: str, **choices: Any) -> dict[str, Any]:
    with local_copy(upload) as path:
        return _result(import_books(path, progress=progress, **choices))


def preview_job(
    progress: Progress,
    upload: str,
    slug: str = "",
    title: str = "",
    subject: str = "",
    encoding: str = "",
    user_id: int | None = None,
) -> dict[str, Any]:
    """Show how a manuscript would be cut. A format that states its own sections is imported at once."""
    with local_copy(upload) as path, open_books(path, progress, encoding) as manuscripts:
        manuscripts = check_books(manuscripts, path.name, slug)
        if (first := manuscripts[0]).levels:
            return _result(store_books(manuscripts, progress, slug, title, subject, user_id=user_id))
    first.title, first.subject = title or first.title, subject or first.subject
    preview = previews.save_preview(first, upload, slug, encoding)
    return {
        "url": reverse("books:preview", args=[preview.token]),
        "levels": preview.guess,
        "headings": preview.headings(),
    }


def article_job(progress: Progress, article: str, preview: bool, **choices: Any) -> dict[str, Any]:
    with saved_article(article, progress) as path, path.open("rb") as file:
        upload = stash(File(file, path.name))
    return (preview_job if preview else import_job)(progress, upload, **choices)


def _result(stored: list[Stored]) -> dict[str, Any]:
    def outcome(each: Stored) -> str:
        if not each.changed:
            return f"“{each.book.title}” is here already, and nothing in it has changed."
        revision = f" as revision {each.book.revision}" if each.book.revision != 1 else ""
        return f"Imported “{each.book.title}”{revision}."

    return {
        "message": " ".join(map(outcome, stored)),
        "url": stored[0].book.get_absolute_url() if len(stored) == 1 else reverse("books:list"),
        "books": [each.book.slug for each in stored],
    }
