"""The job that exports a book for download."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from assignment.book_export import placements
from assignment.book_export.edition import Edition
from assignment.book_export.exporting import export_for_download, fetch_for_print
from assignment.book_export.formats import FORMATS
from assignment.book_export.formats.pdf import PdfExport
from assignment.book_export.notes import NOT_ARRIVED
from assignment.book_export.paper import PAPERS
from assignment.book_export.preview import MOST_PAGES, store_preview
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
    digest: str  # of what it was made from, by which the page tells that the file is out of date
    paper: str  # the name of a PDF's; otherwise empty
    page_count: int  # of a PDF; otherwise 0
    pages: list[str]  # the addresses of pictures of its first pages


@dataclass(frozen=True)
class FinishedExport:
    job: Job
    download: str
    is_current: bool  # whether exporting again would give the same book

    @property
    def losses(self) -> list[str]:
        """The notes that an editor must not overlook."""
        return [note for note in (self.job.result or {}).get("notes", []) if note.startswith(NOT_ARRIVED)]


@job("books.export")
def export_job(progress: Progress, *, slug: str, kind: str, paper: str = "") -> BookExportResult:
    export_format = FORMATS[kind]
    book = get_book(slug)
    missing = fetch_for_print(book, progress)
    progress.start("Gathering pictures")
    edition = Edition(book, paper)
    digest = _digest(edition)
    stored, notes = export_for_download(edition, export_format, progress)
    is_pdf = kind == PdfExport.name
    page_count = store_preview(stored, progress) if is_pdf else 0
    previewed = range(1, min(page_count, MOST_PAGES) + 1)
    return BookExportResult(
        message=f"Exported “{edition.book.title}” as {export_format.label}.",
        url=reverse("export:book", args=[slug]),
        notes=missing + notes,
        name=stored.name,
        download=reverse("export:download", args=[stored.parent.name, stored.name]),
        digest=digest,
        paper=PAPERS[edition.paper].label if is_pdf else "",
        page_count=page_count,
        pages=[reverse("export:page", args=[stored.parent.name, number]) for number in previewed],
    )


def queue_export(book: Book, kind: str, user: User, paper: str = "") -> Job:
    title = f"Export “{book.title}” as {FORMATS[kind].label}"
    return export_job.enqueue(title, user, slug=book.slug, kind=kind, paper=paper)


def latest_export(book: Book, user: User) -> Job | None:
    """This person's last export of the book, in any format and state."""
    return _recent_exports(book, user).first()


def finished_exports(edition: Edition, user: User) -> dict[str, FinishedExport]:
    """By format, this person's last file of the book that is still kept."""
    digest = _digest(edition)
    exports: dict[str, FinishedExport] = {}
    for finished in _recent_exports(edition.book, user).filter(state=Job.State.DONE):
        result = finished.result or {}
        export = FinishedExport(finished, result.get("download", ""), is_current=result.get("digest") == digest)
        exports.setdefault(finished.arguments["kind"], export)
    return exports


def _recent_exports(book: Book, user: User) -> QuerySet[Job]:
    """Newest first. A deleted book may have had the same short name."""
    first_revision = Book.objects.filter(slug=book.slug).earliest("created")
    since = max(first_revision.created, timezone.now() - timedelta(seconds=KEPT_SECONDS))
    return jobs_of(user).filter(function=export_job.name, arguments__slug=book.slug, created__gt=since)


def _digest(edition: Edition) -> str:
    """Changes with the revision, the author's file, the approved pictures, their layout and any credit."""
    book = edition.book
    made_from = [book.pk, book.original, placements.rows(edition), edition.credited()]
    return hashlib.sha256(repr(made_from).encode()).hexdigest()
