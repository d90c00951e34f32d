"""How the exhaustive gathering goes through a source, in steps that can be stored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.bank.store import NewPicture
from retrieval.models.web import GatherStep
from retrieval.picture_sources.commons import CommonsSource
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.picture_sources.wiki_source import WikiSource
from retrieval.picture_sources.wikipedia import WikipediaSource
from retrieval.wikimedia.files import FileInfo
from retrieval.wikimedia.markup import ShownPicture, shown_pictures
from retrieval.wikimedia.policy import LONG_JOB, PICTURES_PER_ARTICLE
from retrieval.wikimedia.service import Sleep


@dataclass(frozen=True)
class Lookup:
    """One thing to look up: a concept, an article or a file. A file may come with the words that stood by it."""

    kind: GatherStep.Kind
    title: str
    caption: str = ""
    alt: str = ""


class Gatherer(ABC):
    """Leads from a book's concepts to the files of a wiki. Gathering keeps the steps, and knows how to resume.

    An `InputError` from `follow` or `download` skips that step. An `UnreachableError` has it tried again later.
    """

    title: ClassVar[str]  # The collection is called "<title> for <book>".
    source_class: ClassVar[type[WikiSource]]

    def __init__(self, plan: GatheringPlan, file: Path | None, sleep: Sleep) -> None:
        """`file` is what the user gave, if anything. Waiting with `sleep` lets the job be cancelled."""
        self.plan = plan
        self.file = file
        self.source = self.source_class(plan.language, LONG_JOB, sleep)
        self.wikipedia = WikipediaSource(plan.language, LONG_JOB, sleep)
        self._infos: dict[str, FileInfo] = {}

    def first_lookups(self, progress: Progress) -> list[Lookup]:
        """Where to begin. The same plan must give the same list, by which a gathering is found again."""
        return [Lookup(GatherStep.Kind.CONCEPT, concept) for concept in self.plan.concepts]

    @abstractmethod
    def follow(self, step: GatherStep) -> list[Lookup]:
        """What a concept or an article leads to."""

    def prepare(self, files: Sequence[GatherStep]) -> None:
        """Look up, in one request, what is needed to download these files."""
        self._infos = self.source.wiki.file_infos([file.title for file in files])

    def download(self, file: GatherStep) -> NewPicture:
        """The picture with its caption and credit."""
        info = self._infos.get(file.title)
        if info is None:
            raise InputError(f"no longer on {self.source.title}")
        # Whatever is in the bank may be suggested.
        if info.unusable or info.restriction:
            raise InputError(info.unusable or info.restriction)
        candidate = self.source.candidate(ShownPicture(file.title, file.caption, file.alt), info)
        return candidate.picture(self.source.wiki.download(info.url))

    def close(self) -> None:
        self.source.close()
        self.wikipedia.close()


class WikipediaGatherer(Gatherer):
    """The paper's way: concepts lead to articles, and articles to files."""

    title = "Wikipedia"
    source_class = WikipediaSource

    def follow(self, step: GatherStep) -> list[Lookup]:
        if step.kind == GatherStep.Kind.CONCEPT:
            articles = self.wikipedia.wiki.search(step.title, self.plan.articles)
            return [Lookup(GatherStep.Kind.ARTICLE, article.title) for article in articles]
        return file_lookups(shown_pictures(self.wikipedia.wiki.article_html(step.title)))


class CommonsGatherer(Gatherer):
    """Each concept is searched as it stands and in English, for as many files as its articles would have."""

    title = "Commons"
    source_class = CommonsSource

    def follow(self, step: GatherStep) -> list[Lookup]:
        wordings = self.wikipedia.with_english(step.title)
        limit = self.plan.articles * PICTURES_PER_ARTICLE // len(wordings)
        lookups = []
        for words in wordings:
            for candidate in self.source.search(words, limit):
                lookups.append(Lookup(GatherStep.Kind.FILE, candidate.name))
        return lookups


def file_lookups(pictures: list[ShownPicture]) -> list[Lookup]:
    return [Lookup(GatherStep.Kind.FILE, shown.name, shown.caption, shown.alt) for shown in pictures]
