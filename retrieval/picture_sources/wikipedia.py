"""Wikipedia as a source: concepts lead to articles, and articles to files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.bank.store import NewPicture
from retrieval.models.web import GatherStep
from retrieval.picture_sources.base import Lookup, PictureSource
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.wikimedia.client import FileInfo, Wikipedia
from retrieval.wikimedia.markup import ShownPicture, shown_pictures
from retrieval.wikimedia.policy import TITLES_PER_REQUEST


class WikipediaSource(PictureSource):
    title = "Wikipedia"
    files_per_request = TITLES_PER_REQUEST

    def __init__(self, plan: GatheringPlan, file: Path | None, sleep: Callable[[float], None]) -> None:
        super().__init__(plan, file, sleep)
        self._client = Wikipedia(plan.language, sleep)
        self._infos: dict[str, FileInfo] = {}

    def first_lookups(self, progress: Progress) -> list[Lookup]:
        return [Lookup(GatherStep.Kind.CONCEPT, concept) for concept in self.plan.concepts]

    def follow(self, step: GatherStep) -> list[Lookup]:
        if step.kind == GatherStep.Kind.CONCEPT:
            titles = self._client.search(step.title, self.plan.articles)
            return [Lookup(GatherStep.Kind.ARTICLE, title) for title in titles]
        return file_lookups(shown_pictures(self._client.article_html(step.title)))

    def prepare(self, files: Sequence[GatherStep]) -> None:
        self._infos = self._client.file_infos([file.title for file in files])

    def download(self, file: GatherStep) -> NewPicture:
        info = self._infos.get(file.title)
        if info is None:
            raise InputError("no longer on Wikipedia")
        if info.unusable:
            raise InputError(info.unusable)
        return NewPicture(
            name=file.title,
            data=self._client.download(info.url),
            caption=file.caption or info.description,
            alt=file.alt,
            author=info.author,
            licence=info.licence,
            source=info.source,
        )

    def close(self) -> None:
        self._client.close()


def file_lookups(pictures: list[ShownPicture]) -> list[Lookup]:
    return [Lookup(GatherStep.Kind.FILE, shown.name, shown.caption, shown.alt) for shown in pictures]
