"""Finding pictures for a book: from the web step by step, and then for all of it at once. Imports NumPy."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from assignment.curation.revisions import curation_of
from assignment.curation.scores import without_awaited
from assignment.curation.suggest import score, store_scores
from assignment.finding.fetching import Fetching
from assignment.finding.in_use import sections_in_use
from assignment.finding.notices import Notices
from assignment.finding.plan import FindingPlan, OpenSubsection
from assignment.finding.web_collection import existing_web_collection
from assignment.models.curation import Curation
from enrich_site.progress import SILENT, Part, Progress
from retrieval.bank.thumbnails import choosable
from retrieval.encoders.registry import sentence_encoder_for
from retrieval.models.books import Book, Section, Subsection
from retrieval.models.images import Collection, Entry
from retrieval.models.refits import Refit
from retrieval.picture_sources.web import WebPictures
from retrieval.ranking.choosing import chosen_sections
from retrieval.ranking.teaching_classifier import classifier_for
from retrieval.wikimedia.policy import SHORT_JOB

# Of searching, before what was found is shown. A stopped job repeats one step at most.
FIRST_STEP_SECONDS = 8  # until there is a suggestion
STEP_SECONDS = 30
NEIGHBOURHOOD = 3  # sections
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
        self._has_suggested = False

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
        """Show each subsection soon after it has its pictures. Returns what went wrong."""
        plan = FindingPlan(self.curation)
        if plan.next_open:
            # A stage of its own, or the searches' time left would be reckoned from it.
            self.progress.start("Getting ready. The very first time, this downloads a model")
            classifier_for(sentence_encoder_for([self.book.language]), Part(self.progress))
        self.progress.start("Searching the web, passage by passage", len(plan.next_open))
        notices = Notices(self.curation, self.progress)
        with WebPictures(plan.language, SHORT_JOB, notices.sleep) as web:
            fetching = Fetching(self.curation, web, notices, self.user_id, self.progress)
            waiting = plan.next_open
            while waiting and not self._was_revised():
                step = _next_step(plan, waiting, STEP_SECONDS if self._has_suggested else FIRST_STEP_SECONDS)
                waiting = waiting[len(step) :]
                section = step[0].subsection.section
                rest_of_section = [each for each in waiting if each.subsection.section == section]
                fetching.fetch_for(step, rest_of_section, _subsections_of(self._neighbourhood(section)))
                if fetching.is_cut_off:
                    return [NO_WEB, *notices.problems]
                if waiting or plan.is_partial:  # Otherwise the whole book is scored next.
                    self._suggest_for(section, waiting)
        return [*notices.problems, SOME_MISSING] if notices.problems else []

    def _suggest_for(self, section: Section, waiting: list[OpenSubsection]) -> None:
        """Show the section as far as it has been searched."""
        awaited = {each.subsection.position for each in waiting if each.subsection.section == section}
        if not self._has_pictures() or (awaited and self._is_whole(section)):
            return
        bank = self._bank()
        scores = score(self.book, self._neighbourhood(section), Part(self.progress), **bank)
        so_far = {section.pk: without_awaited(scores[section.pk], awaited)}
        self._has_suggested = store_scores(self.curation, so_far, bank, Part(self.progress), self.in_use) > 0

    def _neighbourhood(self, section: Section) -> list[Section]:
        """The sections that are scored with it, since a picture's chance depends on where else it would fit."""
        first = max(0, self.sections.index(section) - 1)
        return self.sections[first : first + NEIGHBOURHOOD]

    def _is_whole(self, section: Section) -> bool:
        """Whether an earlier press has scored all of it, so that showing a part would take suggestions away."""
        stored = self.curation.sections.filter(section=section).values_list("scores", flat=True).first()
        return stored is not None and not stored.get("awaited")

    def _bank(self) -> dict[str, Any]:
        """The book's stored choice of pictures and captions. If that names collections, what was found joins them."""
        bank = dict(self.curation.bank)
        chosen = set(Collection.objects.filter(slug__in=bank.get("collections", [])))  # Some may have been deleted.
        found = existing_web_collection(self.book)
        if chosen and found:
            chosen.add(found)
        bank["collections"] = sorted(collection.slug for collection in chosen)
        if not Refit.objects.offered(Refit.Kind.RANKER).filter(name=bank.get("ranker", "")).exists():
            bank.pop("ranker", None)  # It was deleted, and Curate's settings show the built-in one.
        return bank

    def _has_pictures(self) -> bool:
        entries = choosable(Entry.objects.all())
        collections = self._bank().get("collections")
        if collections:
            entries = entries.filter(collection__slug__in=collections)
        return entries.exists()

    def _was_revised(self) -> bool:
        return not Curation.objects.filter(pk=self.curation.pk, book=self.book).exists()


def _subsections_of(sections: list[Section]) -> list[Subsection]:
    subsections: list[Subsection] = []
    for section in sections:
        subsections += section.subsections.all()
    return subsections


def _next_step(plan: FindingPlan, waiting: list[OpenSubsection], seconds: int) -> list[OpenSubsection]:
    """The first subsections, all of one section, whose searches take about so long."""
    step = waiting[:1]
    for each in waiting[1:]:
        if each.subsection.section != step[0].subsection.section or plan.seconds_for([*step, each]) > seconds:
            break
        step.append(each)
    return step
