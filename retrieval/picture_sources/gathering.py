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
from retrieval.picture_sources.base import Lookup, PictureSource
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.picture_sources.registry import source_named
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.policy import PICTURES_PER_ARTICLE

Kind = GatherStep.Kind
FAILURES_IN_AN_OUTAGE = 3
STEPS_PER_WRITE = 2000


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
    source_name: str = "",
) -> GatheringReport:
    """Gather from the named source: by default the WIT `file` if there is one, and Wikipedia if not.

    The same call after an interruption goes on where it stopped.
    """
    default_name = "wit" if file else "wikipedia"
    source_class = source_named(source_name or default_name)
    with closing(source_class(plan, file, partial(_sleep, progress))) as source:
        first_lookups = source.first_lookups(progress)
        collection = collection_named(f"{source.title} for {plan.book}", Collection.Kind.WEB, user_id)
        gathering = Gathering(source, collection, _gathering_key(plan, collection, first_lookups), progress)
        gathering.add(first_lookups)
        return gathering.run()


def _sleep(progress: Progress, seconds: float) -> None:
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

    def __init__(self, source: PictureSource, collection: Collection, key: str, progress: Progress) -> None:
        self.source = source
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
        self._do_open_steps()
        # What could not be reached gets a second round.
        self.steps.filter(unreachable=True).update(done=False)
        self._do_open_steps()
        picture_count = self.collection.entries.count()
        failed = self.steps.filter(unreachable=True).first()
        if failed and not picture_count:
            raise UnreachableError(failed.problem)
        problems = self.steps.exclude(problem="").order_by("pk").values_list("title", "problem")
        notes = [f"Skipped {title}: {problem}" for title, problem in problems]
        self.steps.delete()
        summary = f"{self.collection} has {picture_count:,} pictures; {len(notes):,} skipped"
        return GatheringReport(self.collection, summary, notes)

    def _do_open_steps(self) -> None:
        self._update_total()
        while True:
            # Files come as soon as they fill a request, so that a stopped job has something to show.
            files = self._open_steps(Kind.FILE, self.source.files_per_request)
            pages = self._open_steps(Kind.ARTICLE, 1) or self._open_steps(Kind.CONCEPT, 1)
            if pages and len(files) < self.source.files_per_request:
                self._attempt(pages[0], self._follow)
            elif files:
                self.source.prepare(files)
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
        articles = open_steps.filter(kind=Kind.ARTICLE).count() + concepts * self.source.plan.articles
        files = open_steps.filter(kind=Kind.FILE).count() + articles * PICTURES_PER_ARTICLE
        self.progress.total = self.progress.done + concepts + articles + files

    def _attempt(self, step: GatherStep, work: Callable[[GatherStep], None]) -> None:
        """One file that the server cannot deliver must not end hours of work, but an outage must."""
        problem = ""
        unreachable = False
        try:
            work(step)
        except InputError as error:
            problem = str(error)
            unreachable = isinstance(error, UnreachableError)
        self.steps.filter(pk=step.pk).update(done=True, problem=problem, unreachable=unreachable)
        if unreachable and not step.unreachable:
            self.failures_in_a_row += 1
        else:
            self.failures_in_a_row = 0
        if self.failures_in_a_row == FAILURES_IN_AN_OUTAGE:
            raise UnreachableError(problem)
        self.progress.advance()

    def _follow(self, step: GatherStep) -> None:
        self.add(self.source.follow(step))

    def _store(self, step: GatherStep) -> None:
        report = store_pictures(self.collection, [self.source.download(step)], Part(self.progress))
        if report.skipped:
            _, reason = report.skipped[0]
            raise InputError(reason)
