"""What to gather for a book, and what that will cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from enrich_site.errors import InputError
from retrieval.books.concepts import distinct
from retrieval.models.books import Book, Subsection
from retrieval.wikimedia.policy import MAX_ARTICLES, GatheringEstimate, estimate

SOURCE_CHOICES = {"wikipedia": "Wikipedia's articles", "commons": "Wikimedia Commons"}


@dataclass
class GatheringPlan:
    book: Book
    chapters: Sequence[str] = ()  # by default, all
    articles: int = MAX_ARTICLES
    language: str = ""  # by default, the book's
    source: str = "wikipedia"

    def __post_init__(self) -> None:
        self.language = self.language.strip().lower() or wiki_language(self.book)
        if self.source not in SOURCE_CHOICES:
            raise InputError(f"Pictures are gathered from {' or '.join(SOURCE_CHOICES)}, not from “{self.source}”.")
        if not 1 <= self.articles <= MAX_ARTICLES:
            raise InputError(f"Take from 1 to {MAX_ARTICLES} articles for each concept.")
        if unknown := set(self.chapters) - set(chapters_of(self.book)):
            raise InputError(f"{self.book} has no chapter “{min(unknown)}”.")

    @cached_property
    def concepts(self) -> list[str]:
        subsections = Subsection.objects.filter(section__book=self.book).order_by("section__position", "position")
        if self.chapters:
            subsections = subsections.filter(section__chapter__in=self.chapters)
        concepts = []
        for of_subsection in subsections.values_list("concepts", flat=True):
            concepts += of_subsection
        return distinct(concepts)

    @property
    def estimate(self) -> GatheringEstimate:
        return estimate(len(self.concepts), self.articles, reads_articles=self.source == "wikipedia")


def wiki_language(book: Book) -> str:
    """The code of the Wikipedia in the book's language."""
    return book.language.lower().partition("-")[0] or "en"


def chapters_of(book: Book) -> list[str]:
    return list(dict.fromkeys(book.sections.exclude(chapter="").values_list("chapter", flat=True)))
