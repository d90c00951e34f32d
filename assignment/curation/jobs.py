"""The job that scores a book against the bank and suggests pictures."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from assignment.runs.plan import Plan, check_bank
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.books.queries import get_book
from retrieval.models.books import Book


@dataclass(frozen=True, kw_only=True)
class SuggestionsResult(Result):
    suggested: int


@job("curation.suggest", lane=Job.Lane.GPU)
def find_suggestions(progress: Progress, *, slug: str, **bank: Any) -> SuggestionsResult:
    from assignment.curation.suggest import suggest  # imports NumPy and the encoders

    count = suggest(get_book(slug), progress, **bank)
    message = (
        f"Pictures suggested: {count}." if count else "No picture is suggested. The Curate tab says what you can do."
    )
    return SuggestionsResult(message=message, url=reverse("curation:book", args=[slug]), suggested=count)


def queue_suggestions(book: Book, user: User, **bank: Any) -> Job:
    """`bank` has the options of a run that choose pictures and captions."""
    check_bank(Plan(**bank))
    return find_suggestions.enqueue(f"Finding pictures for {book}", user, slug=book.slug, **bank)


def unfinished_job(book: Book) -> Job | None:
    """This revision's latest job, if it is still at work or has failed."""
    jobs = find_suggestions.jobs().filter(arguments__slug=book.slug, created__gte=book.created)
    latest = jobs.order_by("pk").last()
    if latest and (latest.is_active or latest.state == Job.State.FAILED):
        return latest
    return None
