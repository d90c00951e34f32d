"""The job behind *Find pictures*, and the one that fetches accepted pictures at full size."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from assignment.curation.approved import approved_pictures
from assignment.curation.revisions import curation_of
from assignment.models.curation import Curation
from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.books.queries import current_books, get_book
from retrieval.models.books import Book
from retrieval.models.images import Entry
from retrieval.wikimedia.contact import contact_address


@dataclass(frozen=True, kw_only=True)
class FindingResult(Result):
    suggested: int


@job("finding.find", lane=Job.Lane.GPU)
def find_pictures(progress: Progress, *, slug: str, web: bool, pressed: str, user_id: int) -> FindingResult:
    """Its notes are the sentences on sources that failed."""
    from assignment.finding.find import Finding  # imports NumPy, the encoders and httpx

    report = Finding(get_book(slug), datetime.fromisoformat(pressed), user_id, progress).run(web)
    return FindingResult(
        message=f"Pictures suggested: {report.suggested:,}.",
        url=reverse("curation:book", args=[slug]),
        notes=report.problems,
        suggested=report.suggested,
    )


def queue_finding(book: Book, user: User, web: bool) -> Job:
    """Start finding pictures, or return the job that is doing so already."""
    if web:
        contact_address()  # Refuses a site that has none.
    elif not has_pictures_for(book):
        raise InputError("You have no pictures yet. Add some under Pictures, or let Enrich search the web.")
    curation = curation_of(book)
    with transaction.atomic():
        Curation.objects.select_for_update().get(pk=curation.pk)  # Two presses at once would each see no job.
        latest = latest_finding(book)
        if latest and latest.is_active:
            return latest
        Curation.objects.filter(pk=curation.pk).update(web_notices=[])
        pressed = timezone.now().isoformat()
        title = f"Finding pictures for {book}"
        return find_pictures.enqueue(title, user, slug=book.slug, web=web, pressed=pressed, user_id=user.pk)


def latest_finding(book: Book) -> Job | None:
    """This revision's, by anyone and in any state."""
    jobs = find_pictures.jobs().filter(arguments__slug=book.slug, created__gte=book.created)
    return jobs.order_by("pk").last()


def has_pictures_for(book: Book) -> bool:
    """Whether the bank holds any besides the book's own figures."""
    return Entry.objects.exclude(collection=book.collection_id).exists()


@job("finding.full_sizes", lane=Job.Lane.WEB)
def fetch_accepted(progress: Progress, *, slug: str) -> Result:
    from retrieval.picture_sources.full_sizes import fetch_full_sizes  # imports NumPy and httpx

    # There is a job for nearly every acceptance, and only the last is worth listing.
    fetch_accepted.jobs().filter(arguments__slug=slug, state=Job.State.DONE).delete()
    book = current_books().filter(slug=slug).first()
    accepted = [picture.entry for picture in approved_pictures(book)] if book else []
    notes = fetch_full_sizes(accepted, progress)
    return Result(message=f"Accepted pictures that are still a thumbnail: {len(notes):,}.", notes=notes)


def queue_full_sizes(book: Book) -> None:
    """One waiting job serves all that are accepted before it starts."""
    if not fetch_accepted.jobs().filter(arguments__slug=book.slug, state=Job.State.QUEUED).exists():
        fetch_accepted.enqueue(f"Fetching pictures at full size for {book}", None, slug=book.slug)
