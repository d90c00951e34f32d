"""Building a bank for a book: concepts lead to articles, and articles to files."""

import hashlib
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import Count, Q

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Part, Progress
from enrich_site.uploads import local_copy
from retrieval.bank.search import prepare_search
from retrieval.bank.store import Picture, collection_named, store_pictures
from retrieval.models.books import Book
from retrieval.models.images import Collection
from retrieval.models.web import GatherStep
from retrieval.picture_sources.fetch import UnreachableError
from retrieval.picture_sources.markup import Shown, shown_pictures
from retrieval.picture_sources.plan import Plan
from retrieval.picture_sources.policy import PICTURES_PER_ARTICLE, TITLES_PER_REQUEST
from retrieval.picture_sources.wikimedia import FileInfo, Wikipedia
from retrieval.picture_sources.wit import read_wit

Kind = GatherStep.Kind
FAILURES_IN_AN_OUTAGE = 3


def gather_job(progress: Progress, book_id: int, wit: str, user_id: int, **choices: Any) -> dict[str, Any]:
    with local_copy(wit) if wit else nullcontext() as path:
        result, collection = gather(Plan(Book.objects.get(pk=book_id), **choices), path, progress, user_id)
    prepare_search(user_id, collection)
    return result


def gather(
    plan: Plan, wit: Path | None = None, progress: Progress = SILENT, user_id: int | None = None
) -> tuple[dict[str, Any], Collection]:
    """Search Wikipedia, or else read a WIT file. The same call after an interruption goes on where it stopped."""

    def wait(seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.5))
            progress.changed()  # raises if the job was cancelled meanwhile

    with Wikipedia(plan.language, wait) as wikipedia:
        if wit:
            first = Kind.FILE, read_wit(wit, plan.concepts, plan.language, plan.articles, progress)
        else:
            first = Kind.CONCEPT, [Shown(concept) for concept in plan.concepts]
        gathering = Gathering(plan, wikipedia, progress, asked=repr(first), user_id=user_id)
        gathering.add(*first)
        return gathering.run(), gathering.collection


class Gathering:
    def __init__(self, plan: Plan, wikipedia: Wikipedia, progress: Progress, asked: str, user_id: int | None) -> None:
        self.plan, self.wikipedia, self.progress = plan, wikipedia, progress
        self.collection = collection_named(f"Wikipedia for {plan.book}", Collection.Kind.WEB, user_id)
        self.key = hashlib.sha256(f"{self.collection.pk} {plan.language} {plan.articles} {asked}".encode()).hexdigest()[
            :16
        ]
        self.steps = GatherStep.objects.filter(gathering=self.key)
        self.failures = 0
        self.held = set(self.collection.entries.values_list("name", flat=True))

    def add(self, kind: int, found: Iterable[Shown]) -> None:
        rows = [
            GatherStep(
                collection=self.collection,
                gathering=self.key,
                kind=kind,
                title=shown.name[:300],
                caption=shown.caption,
                alt=shown.alt,
            )
            for shown in found
            if kind != Kind.FILE or shown.name not in self.held
        ]
        for batch in batches(rows, 2000):
            GatherStep.objects.bulk_create(batch, ignore_conflicts=True)

    def run(self) -> dict[str, Any]:
        self.progress.start("Gathering pictures")
        self._drain()
        self.steps.filter(unreachable=True).update(done=False)
        self._drain()
        if not self.collection.entries.exists() and (failed := self.steps.filter(unreachable=True).first()):
            raise UnreachableError(failed.problem)
        problems = self.steps.exclude(problem="").order_by("pk").values_list("title", "problem")
        notes = [f"Skipped {title}: {problem}" for title, problem in problems]
        self.steps.delete()
        message = f"{self.collection} has {self.collection.entries.count():,} pictures; {len(notes):,} skipped"
        return {"message": message, "notes": notes, "url": self.collection.get_absolute_url()}

    def _drain(self) -> None:
        self._reckon()
        while True:
            # Files come as soon as they fill a request, so that a stopped job has something to show.
            files = self._open(Kind.FILE, TITLES_PER_REQUEST)
            pages = self._open(Kind.ARTICLE, 1) or self._open(Kind.CONCEPT, 1)
            if pages and len(files) < TITLES_PER_REQUEST:
                self._attempt(pages[0], self._follow)
            elif files:
                infos = self.wikipedia.file_infos([step.title for step in files])
                for step in files:
                    self._attempt(step, partial(self._download, info=infos.get(step.title)))
                self._reckon()
            else:
                return

    def _open(self, kind: int, limit: int) -> list[GatherStep]:
        return list(self.steps.filter(kind=kind, done=False).order_by("pk")[:limit])

    def _reckon(self) -> None:
        """The length of the bar: steps made so far, open steps, and those that they are likely to bring."""
        left = self.steps.filter(done=False).aggregate(**{kind.name: Count("pk", filter=Q(kind=kind)) for kind in Kind})
        articles = left["ARTICLE"] + left["CONCEPT"] * self.plan.articles
        self.progress.total = (
            self.progress.done + left["CONCEPT"] + left["FILE"] + articles * (1 + PICTURES_PER_ARTICLE)
        )

    def _attempt(self, step: GatherStep, work: Callable[[GatherStep], None]) -> None:
        """One file that the server cannot deliver must not end hours of work, but an outage must."""
        problem, unreachable = "", False
        try:
            work(step)
        except InputError as error:
            problem, unreachable = str(error), isinstance(error, UnreachableError)
        self.steps.filter(pk=step.pk).update(done=True, problem=problem, unreachable=unreachable)
        self.failures = self.failures + 1 if unreachable and not step.unreachable else 0
        if self.failures == FAILURES_IN_AN_OUTAGE:
            raise UnreachableError(problem)
        self.progress.advance()

    def _follow(self, step: GatherStep) -> None:
        if step.kind == Kind.CONCEPT:
            self.add(Kind.ARTICLE, map(Shown, self.wikipedia.search(step.title, self.plan.articles)))
        else:
            self.add(Kind.FILE, shown_pictures(self.wikipedia.article_html(step.title)))

    def _download(self, step: GatherStep, info: FileInfo | None) -> None:
        if info is None or info.unusable:
            raise InputError(info.unusable if info else "no longer on Wikipedia")
        data, caption = self.wikipedia.download(info.url), step.caption or info.description
        picture = Picture(step.title, data, caption, step.alt, info.author, info.licence, info.source)
        if skipped := store_pictures(self.collection, [picture], Part(self.progress)).skipped:
            raise InputError(skipped[0][1])
