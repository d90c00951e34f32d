"""Gathering pictures for a book, as a page or the API asks for it."""

from collections.abc import Sequence
from contextlib import nullcontext

from django.core.files.uploadedfile import UploadedFile

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from enrich_site.uploads import local_copy, stash
from retrieval.books.parts import book_and_part
from retrieval.encoders.jobs import queue_embedding
from retrieval.models.books import Book
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.wikimedia.contact import contact_address
from retrieval.wikimedia.policy import site_address


@job("pictures.gather", lane="web")
def gather_pictures(
    progress: Progress,
    *,
    book_id: int,
    chapters: Sequence[str],
    articles: int,
    language: str,
    wit: str,
    user_id: int,
    source: str = "",
) -> Result:
    """`wit` names a stashed WIT file, or is empty."""
    from retrieval.picture_sources.gathering import gather  # The sources load lxml and httpx.

    plan = GatheringPlan(Book.objects.get(pk=book_id), chapters, articles, language, source or "wikipedia")
    with local_copy(wit) if wit else nullcontext() as path:
        report = gather(plan, path, progress, user_id)
    queue_embedding(User.objects.filter(pk=user_id).first(), report.collection)
    return Result(message=report.summary, notes=report.notes, url=report.collection.get_absolute_url())


def queue_gathering(user: User, plan: GatheringPlan, wit: UploadedFile | None = None) -> Job:
    site_address(plan.language)  # Refuses an unknown language.
    contact_address()  # Refuses a site that has none.
    if gather_pictures.jobs().active().exists():
        raise InputError(
            "Another gathering is under way, and Wikimedia allows one request at a time. Start this one after it."
        )
    sections = plan.book.sections.filter(chapter__in=plan.chapters)
    return gather_pictures.enqueue(
        f"Gather pictures for {book_and_part(plan.book, sections)}",
        user,
        book_id=plan.book.pk,
        chapters=list(plan.chapters),
        articles=plan.articles,
        language=plan.language,
        wit=stash(wit) if wit else "",
        user_id=user.pk,
        source=plan.source,
    )
