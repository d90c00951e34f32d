"""What to gather for a book, and what that will cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.core.files.uploadedfile import UploadedFile

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from enrich_site.uploads import stash
from retrieval.books.concepts import distinct
from retrieval.models.books import Book, Subsection
from retrieval.picture_sources.policy import MAX_ARTICLES, Estimate, estimate, site_address

GATHER_JOB = "retrieval.picture_sources.gathering.gather_job"


@dataclass
class Plan:
    book: Book
    chapters: Sequence[str] = ()  # by default, all
    articles: int = MAX_ARTICLES
    language: str = ""  # by default, the book's

    def __post_init__(self) -> None:
        self.language = self.language.strip().lower() or self.book.language.lower().partition("-")[0] or "en"
        if not 1 <= self.articles <= MAX_ARTICLES:
            raise InputError(f"Take from 1 to {MAX_ARTICLES} articles for each concept.")
        if unknown := set(self.chapters) - set(chapters_of(self.book)):
            raise InputError(f"{self.book} has no chapter “{min(unknown)}”.")

    @cached_property
    def concepts(self) -> list[str]:
        subsections = Subsection.objects.filter(section__book=self.book).order_by("section__position", "position")
        if self.chapters:
            subsections = subsections.filter(section__chapter__in=self.chapters)
        return distinct(concept for concepts in subsections.values_list("concepts", flat=True) for concept in concepts)

    @property
    def estimate(self) -> Estimate:
        return estimate(len(self.concepts), self.articles)


def chapters_of(book: Book) -> list[str]:
    return list(dict.fromkeys(book.sections.exclude(chapter="").values_list("chapter", flat=True)))


def queue_gathering(user: User, plan: Plan, wit: UploadedFile | None = None) -> Job:
    site_address(plan.language)
    if Job.objects.active().filter(function=GATHER_JOB).exists():
        raise InputError(
            "Another gathering is under way, and Wikimedia allows one request at a time. Start this one after it."
        )
    return enqueue(
        GATHER_JOB,
        f"Gather pictures for {plan.book}",
        user=user,
        lane="web",
        book_id=plan.book.pk,
        chapters=list(plan.chapters),
        articles=plan.articles,
        language=plan.language,
        wit=stash(wit) if wit else "",
        user_id=user.pk,
    )
