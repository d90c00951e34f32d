"""All sources behind one object: search them, and fetch a thumbnail now and the full size later."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from enrich_site.errors import InputError
from retrieval.bank.store import NewPicture
from retrieval.picture_sources.base import Candidate, PictureSource
from retrieval.picture_sources.commons import CommonsSource
from retrieval.picture_sources.openverse import OpenverseSource
from retrieval.picture_sources.wikipedia import WikipediaSource
from retrieval.wikimedia.addresses import file_at
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.policy import PERSON_WAITS, Patience
from retrieval.wikimedia.service import Sleep

SOURCES: tuple[type[PictureSource], ...] = (WikipediaSource, CommonsSource, OpenverseSource)
SUGGESTING = ("wikipedia", "commons")  # Openverse's terms allow only a person's own searches.
SECONDS_LEFT_ALONE = 60  # after a source has failed, so that a job does not wait for it at every search


@dataclass
class Found:
    candidates: list[Candidate] = field(default_factory=list)  # source by source, each best first
    problems: list[str] = field(default_factory=list)  # a sentence for each source that is down or throttles


class WebPictures:
    """Use it in a `with` block, from one thread and outside any transaction.

    `language` is the code of a Wikipedia. Without a contact address, whatever would send raises `NoContactError`.
    """

    def __init__(self, language: str, patience: Patience = PERSON_WAITS, sleep: Sleep | None = None) -> None:
        self.language = language
        self._sources = {source.name: source(language, patience, sleep) for source in SOURCES}
        self._failures: dict[str, tuple[float, str]] = {}  # by source: when to ask it again, and the sentence

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for source in self._sources.values():
            source.close()

    def suggest(self, words: str, limit: int = 30, sources: Sequence[str] = SUGGESTING) -> Found:
        """Candidates for words that Enrich chose, without restricted ones. `limit` is for each search of a source."""
        found = self._search(words, limit, [name for name in sources if name in SUGGESTING])
        found.candidates = [candidate for candidate in found.candidates if not candidate.restriction]
        return found

    def search(self, words: str, limit: int = 20) -> Found:
        """Candidates for what a person typed, from all sources, or the one file of a pasted address.

        Restricted ones are among them. An `InputError` says why the file at an address cannot be used.
        """
        file = file_at(words)
        if file is None and "://" in words:
            raise InputError("That is not the address of a picture on Wikimedia Commons or Wikipedia.")
        if file is None:
            return self._search(words, limit, list(self._sources))
        reference = f"wikipedia:{file.language}:{file.name}" if file.language else f"commons:{file.name}"
        try:
            return Found([self.look_up(reference)])
        except UnreachableError as error:
            return Found(problems=[str(error)])

    def look_up(self, reference: str) -> Candidate:
        """The candidate of a stored reference, without the caption that an article gave it."""
        source, key = self._split(reference)
        return source.look_up(key)

    def thumbnails(self, candidates: Sequence[Candidate]) -> dict[str, bytes | InputError]:
        """By reference: a small file, or the reason why there is none. They are fetched side by side."""
        files = {}
        for name, source in self._sources.items():
            own = [candidate for candidate in candidates if candidate.source == name]
            for candidate, file in zip(own, source.thumbnails(own), strict=True):
                files[candidate.reference] = file
        return files

    def full_size(self, reference: str) -> NewPicture:
        """The picture for print, with its credit as it is today and its description as the caption."""
        source, key = self._split(reference)
        return source.full_size(key)

    def _split(self, reference: str) -> tuple[PictureSource, str]:
        name, _, key = reference.partition(":")
        if name not in self._sources:
            raise InputError(f"There is no source of pictures called “{name}”.")
        return self._sources[name], key

    def _search(self, words: str, limit: int, names: Sequence[str]) -> Found:
        by_page: dict[str, Candidate] = {}
        for name in names:
            for wording in self._wordings(words, name):
                for candidate in self._ask(name, wording, limit):
                    by_page.setdefault(candidate.page_url or candidate.reference, candidate)
        problems = [self._failures[name][1] for name in names if name in self._failures]
        return Found(list(by_page.values()), problems)

    def _wordings(self, words: str, name: str) -> list[str]:
        """Commons is mostly described in English, and only Wikipedia can say what the words are in English."""
        wikipedia = self._sources["wikipedia"]
        if name != "commons" or not isinstance(wikipedia, WikipediaSource) or self._is_left_alone("wikipedia"):
            return [words]
        try:
            return wikipedia.with_english(words)
        except UnreachableError as error:
            self._leave_alone("wikipedia", error)
            return [words]

    def _ask(self, name: str, words: str, limit: int) -> list[Candidate]:
        if self._is_left_alone(name):
            return []
        self._failures.pop(name, None)
        try:
            return self._sources[name].search(words, limit)
        except UnreachableError as error:
            self._leave_alone(name, error)
            return []

    def _is_left_alone(self, name: str) -> bool:
        return name in self._failures and time.monotonic() < self._failures[name][0]

    def _leave_alone(self, name: str, error: UnreachableError) -> None:
        self._failures[name] = (time.monotonic() + SECONDS_LEFT_ALONE, str(error))
