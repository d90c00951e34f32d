"""Building a bank for a book from any source, in stored steps, so that it can be stopped and resumed."""

import hashlib
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Part, Progress
from retrieval.bank.store import collection_named, store_pictures
from retrieval.models.images import Collection
from retrieval.models.web import GatherStep
from retrieval.picture_sources.gatherers import CommonsGatherer, Gatherer, Lookup, WikipediaGatherer
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.picture_sources.wit import WitGatherer
from retrieval.wikimedia.contact import NoContactError, contact_address
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.policy import PICTURES_PER_ARTICLE, TITLES_PER_REQUEST

Kind = GatherStep.Kind
FAILURES_IN_AN_OUTAGE = 3
STEPS_PER_WRITE = 2000
GATHERERS: dict[str, type[Gatherer]] = {"wikipedia": WikipediaGatherer, "commons": CommonsGatherer}


@dataclass
class GatheringReport:
    collection: Collection
    summary: str
    notes: list[str]  # one for each thing that was skipped


def gather(
    plan: GatheringPlan,
    file: Path | None = None,
    progress: Progress = SILENT,
    user_id: int | None = None,
) -> GatheringReport:
    """Gather from the plan's source, or from the rows of a WIT `file`.

    The same call after an interruption goes on where it stopped.
    """
    contact_address()  # Without one, refuse before a collection is made.
    gatherer_class = WitGatherer if file else GATHERERS[plan.source]
    with closing(gatherer_class(plan, file, partial(sleep_in_job, progress))) as gatherer:
        first_lookups = gatherer.first_lookups(progress)
        collection = collection_named(f"{gatherer.title} for {plan.book}", Collection.Kind.WEB, user_id)
        gathering = Gathering(gatherer, collection, _gathering_key(plan, collection, first_lookups), progress)
        gathering.add(first_lookups)
        return gathering.run()


def sleep_in_job(progress: Progress, seconds: float) -> None:
    """Sleep, but end at once if the job is cancelled."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 0.5))
        progress.changed()  # raises if the job was cancelled meanwhile


def _gathering_key(plan: GatheringPlan, collection: Collection, lookups: list[Lookup]) -> str:
    """A hash of what was asked for. Stored steps are found by it, so the hashed text must stay as it is."""
    kind = lookups[0].kind if lookups else Kind.CONCEPT
    listed = ", ".join(f"Shown(name={each.title!r}, caption={each.caption!r}, alt={each.alt!r})" for each in lookups)
    asked = f"{collection.pk} {plan.language} {plan.articles} (GatherStep.Kind.{kind.name}, [{listed}])"
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


class Gathering:
    """Works through the stored steps with this key."""

    def __init__(self, gatherer: Gatherer, collection: Collection, key: str, progress: Progress) -> None:
        self.gatherer = gatherer
        self.collection = collection
        self.key = key
        self.progress = progress
        self.steps = GatherStep.objects.filter(gathering=key)
        self.failures_in_a_row = 0
        self.names_held = set(collection.entries.values_list("name", flat=True))

    def add(self, lookups: list[Lookup]) -> None:
        """Store new steps, except for files that the collection has already."""
        steps = []
        for lookup in lookups:
            if lookup.kind == Kind.FILE and lookup.title in self.names_held:
                continue
            step = GatherStep(
                collection=self.collection,
                gathering=self.key,
                kind=lookup.kind,
                title=lookup.title[:300],
                caption=lookup.caption,
                alt=lookup.alt,
            )
            steps.append(step)
        for batch in batches(steps, STEPS_PER_WRITE):
            GatherStep.objects.bulk_create(batch, ignore_conflicts=True)

    def run(self) -> GatheringReport:
        self.progress.start("Gathering pictures")
        had_finished = not self.steps.filter(done=False).exists()
        self._do_open_steps()
        # What could not be reached gets a second round.
        self.steps.filter(unreachable=True).update(done=False)
        self._do_open_steps()
        picture_count = self.collection.entries.count()
        failed = self.steps.filter(unreachable=True).first()
        if failed and not self.steps.filter(kind=Kind.FILE).exists() and not picture_count:
            raise UnreachableError(failed.problem)
        problems = self.steps.exclude(problem="").order_by("pk").values_list("title", "problem")
        notes = [f"Skipped {title}: {problem}" for title, problem in problems]
        # The steps stay for one more run, which then asks only for what did not come.
        if had_finished or not failed:
            self.steps.delete()
        summary = f"{self.collection} has {picture_count:,} pictures; {len(notes):,} skipped"
        return GatheringReport(self.collection, summary, notes)

    def _do_open_steps(self) -> None:
        self._update_total()
        while True:
            # Files come as soon as they fill a request, so that a stopped job has something to show.
            files = self._open_steps(Kind.FILE, TITLES_PER_REQUEST)
            pages = self._open_steps(Kind.ARTICLE, 1) or self._open_steps(Kind.CONCEPT, 1)
            if pages and len(files) < TITLES_PER_REQUEST:
                self._attempt(pages[0], self._follow)
            elif files:
                self.gatherer.prepare(files)
                for step in files:
                    self._attempt(step, self._store)
                self._update_total()
            else:
                return

    def _open_steps(self, kind: int, limit: int) -> list[GatherStep]:
        return list(self.steps.filter(kind=kind, done=False).order_by("pk")[:limit])

    def _update_total(self) -> None:
        """The length of the bar: steps made so far, open steps, and those that they are likely to bring."""
        open_steps = self.steps.filter(done=False)
        concepts = open_steps.filter(kind=Kind.CONCEPT).count()
        articles = open_steps.filter(kind=Kind.ARTICLE).count() + concepts * self.gatherer.plan.articles
        files = open_steps.filter(kind=Kind.FILE).count() + articles * PICTURES_PER_ARTICLE
        self.progress.total = self.progress.done + concepts + articles + files

    def _attempt(self, step: GatherStep, work: Callable[[GatherStep], None]) -> None:
        """No number of refused files ends hours of work, but an outage of the search or the articles does."""
        problem = ""
        unreachable = False
        try:
            work(step)
        except NoContactError:
            raise
        except InputError as error:
            problem = str(error)
            unreachable = isinstance(error, UnreachableError)
        self.steps.filter(pk=step.pk).update(done=True, problem=problem, unreachable=unreachable)
        if unreachable and not step.unreachable and step.kind != Kind.FILE:
            self.failures_in_a_row += 1
        else:
            self.failures_in_a_row = 0
        if self.failures_in_a_row == FAILURES_IN_AN_OUTAGE:
            raise UnreachableError(problem)
        self.progress.advance()

    def _follow(self, step: GatherStep) -> None:
        self.add(self.gatherer.follow(step))

    def _store(self, step: GatherStep) -> None:
        report = store_pictures(self.collection, [self.gatherer.download(step)], Part(self.progress))
        if report.skipped:
            _, reason = report.skipped[0]
            raise InputError(reason)
