"""The job that exports a book for download."""

from dataclasses import dataclass
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from assignment.book_export import placements
from assignment.book_export.edition import Edition
from assignment.book_export.exporting import export_for_download
from assignment.book_export.formats import FORMATS
from enrich_site.jobs.define import Result, job
from enrich_site.jobs.queue import jobs_of
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from enrich_site.uploads import KEPT_SECONDS
from retrieval.books.queries import get_book
from retrieval.models.books import Book


@dataclass(frozen=True, kw_only=True)
class BookExportResult(Result):
    name: str  # of the file
    download: str
    digest: str  # of the placements, by which the page tells that the file is out of date


@job("books.export")
def export_job(progress: Progress, *, slug: str, kind: str) -> BookExportResult:
    export_format = FORMATS[kind]
    progress.start("Gathering pictures")
    edition = Edition(get_book(slug))
    stored, notes = export_for_download(edition, export_format, progress)
    return BookExportResult(
        message=f"Exported “{edition.book.title}” as {export_format.label}.",
        url=reverse("export:book", args=[slug]),
        notes=notes,
        name=stored.name,
        download=reverse("export:download", args=[stored.parent.name, stored.name]),
        digest=placements.digest(edition),
    )


def queue_export(book: Book, kind: str, user: User) -> Job:
    return export_job.enqueue(f"Export “{book.title}” as {FORMATS[kind].label}", user, slug=book.slug, kind=kind)


def latest_export(book: Book, user: User) -> Job | None:
    """This person's last export of this revision, if its file is still kept."""
    since = max(book.created, timezone.now() - timedelta(seconds=KEPT_SECONDS))
    return jobs_of(user).filter(function=export_job.name, arguments__slug=book.slug, created__gt=since).first()
