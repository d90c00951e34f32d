"""Finding pictures for a book: from the web section by section, and then for all of it at once. Imports NumPy."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Any

from assignment.curation.revisions import curation_of
from assignment.curation.suggest import score, store_scores
from assignment.finding.fetching import Fetching
from assignment.finding.in_use import sections_in_use
from assignment.finding.plan import FindingPlan
from assignment.finding.web_collection import web_collection_slugs
from assignment.models.curation import Curation
from enrich_site.batches import batches
from enrich_site.progress import SILENT, Part, Progress
from retrieval.models.books import Book, Section
from retrieval.models.images import Entry
from retrieval.models.refits import Refit
from retrieval.picture_sources.gathering import sleep_in_job
from retrieval.picture_sources.web import WebPictures
from retrieval.ranking.choosing import chosen_sections
from retrieval.wikimedia.policy import SHORT_JOB

SUBSECTIONS_PER_STEP = 8  # A stopped job repeats the searches of one step at most.
NO_WEB = "Enrich could not search the web. Check the connection. Only pictures that it had already were used."
SOME_MISSING = "Some searches are missing for that reason. Press Find pictures later to make only those."


@dataclass
class FindingReport:
    suggested: int = 0
    problems: list[str] = field(default_factory=list)  # sentences on the sources that failed


class Finding:
    """One press of the button, by this user at the time `pressed`. Running it again goes on where it stopped."""

    def __init__(self, book: Book, pressed: datetime, user_id: int | None, progress: Progress = SILENT) -> None:
        self.book = book
        self.curation = curation_of(book)
        self.user_id = user_id
        self.progress = progress
        self.sections = chosen_sections(book, ())
        self.in_use = partial(sections_in_use, self.curation, pressed, user_id)

    def run(self, web: bool) -> FindingReport:
        """Without `web`, nothing is sent anywhere."""
        report = FindingReport()
        if web:
            report.problems = self._search_the_web()
        if self._has_pictures():
            bank = self._bank()
            scores = score(self.book, self.sections, self.progress, **bank)
            report.suggested = store_scores(self.curation, scores, bank, self.progress, self.in_use)
        return report

    def _search_the_web(self) -> list[str]:
        """Show each section as soon as it has its pictures. Returns what went wrong."""
        plan = FindingPlan(self.curation)
        self.progress.start("Searching the web, passage by passage", len(plan.next_open))
        with WebPictures(plan.language, SHORT_JOB, partial(sleep_in_job, self.progress)) as web:
            fetching = Fetching(self.curation, web, self.user_id, self.progress)
            for section, wanted in groupby(plan.next_open, key=lambda each: each.subsection.section):
                for step in batches(wanted, SUBSECTIONS_PER_STEP):
                    fetching.fetch_for(step)
                if fetching.problems and not fetching.was_answered:
                    return [NO_WEB, *fetching.problems]
                if self._was_revised():
                    break
                if section != self.sections[-1]:  # After the last, the whole book is scored.
                    self._suggest_for(section)
        return [*fetching.problems, SOME_MISSING] if fetching.problems else []

    def _suggest_for(self, section: Section) -> None:
        """Its neighbours are scored with it, since a picture's chance depends on where else it would fit."""
        if not self._has_pictures():
            return
        place = self.sections.index(section)
        neighbourhood = self.sections[max(0, place - 1) : place + 2]
        bank = self._bank()
        scores = score(self.book, neighbourhood, Part(self.progress), **bank)
        store_scores(self.curation, {section.pk: scores[section.pk]}, bank, Part(self.progress), self.in_use)

    def _bank(self) -> dict[str, Any]:
        """The book's stored choice of pictures and captions. If that names collections, what was found joins them."""
        bank = dict(self.curation.bank)
        if bank.get("collections"):
            bank["collections"] = list(dict.fromkeys([*bank["collections"], *web_collection_slugs(self.book)]))
        if not Refit.objects.offered(Refit.Kind.RANKER).filter(name=bank.get("ranker", "")).exists():
            bank.pop("ranker", None)  # It was deleted, and Curate's settings show the built-in one.
        return bank

    def _has_pictures(self) -> bool:
        return Entry.objects.filter(image__blocked=False).exists()

    def _was_revised(self) -> bool:
        return not Curation.objects.filter(pk=self.curation.pk, book=self.book).exists()
