"""Openverse as a source, without signing in. Its terms forbid filling a bank, so it serves only a person's searches."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

from enrich_site.errors import InputError
from retrieval.bank.store import NewPicture
from retrieval.picture_sources.base import Candidate, PictureSource
from retrieval.picture_sources.commons import CommonsSource
from retrieval.text.plain import usable
from retrieval.wikimedia.addresses import file_at
from retrieval.wikimedia.client import plain_words
from retrieval.wikimedia.fetch import Fetcher, UnreachableError
from retrieval.wikimedia.markup import plain_text
from retrieval.wikimedia.pacing import Limit
from retrieval.wikimedia.policy import PERSON_WAITS, Patience, Rules
from retrieval.wikimedia.service import Service, Sleep, download, file_in, reading_reply_of

PER_MINUTE = 20
PER_DAY = 200
PAGE_SIZE = 20
DAY = 24 * 3600
# A window is a second longer than theirs, because a request is counted there a moment later than here.
API = Rules((Limit("openverse minute", PER_MINUTE, 61), Limit("openverse day", PER_DAY, DAY + 1)), most_tries=1)
THUMBNAILS = Rules((Limit("openverse files at once", 4), Limit("openverse files", 1000, DAY + 1)), most_tries=1)
OTHER_SITES = Rules((), most_tries=2)
IDENTIFIER = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class OpenverseSource(PictureSource):
    name = "openverse"
    title = "Openverse"

    def __init__(self, language: str, patience: Patience = PERSON_WAITS, sleep: Sleep | None = None) -> None:
        super().__init__(language, patience, sleep)
        self._fetcher = Fetcher(trusted=settings.OPENVERSE_URL)
        self.api = Service(self.title, API, self._fetcher, patience, sleep)
        self._thumbnails = Service(self.title, THUMBNAILS, self._fetcher, patience, sleep)
        self._other_sites = Service("The site that holds the picture", OTHER_SITES, self._fetcher, patience, sleep)

    def search(self, words: str, limit: int) -> list[Candidate]:
        if not plain_words(words):
            return []
        reply = self.api.get(search_address(words, limit))
        if reply.status != 200:
            raise UnreachableError(f"Openverse refused the search (status {reply.status}).")
        with reading_reply_of(self.title):
            return [read_result(result) for result in reply.json["results"]]

    def look_up(self, key: str) -> Candidate:
        with reading_reply_of(self.title):
            return read_result(self._details(key))

    def thumbnails(self, candidates: Sequence[Candidate]) -> list[bytes | InputError]:
        outcomes = self._thumbnails.get_all([candidate.thumbnail_url for candidate in candidates])
        return [file_in(outcome) for outcome in outcomes]

    def full_size(self, key: str) -> NewPicture:
        with reading_reply_of(self.title):
            details = self._details(key)
            candidate = read_result(details)
            address = str(details["url"])
        # Openverse names the originals of Commons, which Wikimedia refuses to programs.
        wiki_file = file_at(address)
        if wiki_file:
            with closing(CommonsSource(self.language, self.patience, self.sleep)) as commons:
                return commons.full_size(wiki_file.name)
        return candidate.picture(download(self._other_sites, address))

    def close(self) -> None:
        self._fetcher.close()

    def _details(self, key: str) -> dict[str, Any]:
        if not IDENTIFIER.fullmatch(key):
            raise InputError(f"Openverse has no picture “{key}”.")
        reply = self.api.get(f"{settings.OPENVERSE_URL}/v1/images/{key}/")
        if reply.status == 404:
            raise InputError("Openverse no longer has this picture.")
        if reply.status != 200:
            raise UnreachableError(f"Openverse refused the request (status {reply.status}).")
        return reply.json


def search_address(words: str, limit: int) -> str:
    """Openverse leaves out mature pictures unless it is asked for them."""
    query = urlencode({"q": plain_words(words), "page_size": min(limit, PAGE_SIZE)})
    return f"{settings.OPENVERSE_URL}/v1/images/?{query}"


def read_result(result: dict[str, Any]) -> Candidate:
    title = _text(result.get("title"))
    page_url = usable(result.get("foreign_landing_url") or "")
    is_mature = result.get("mature") or result.get("unstable__sensitivity")
    return Candidate(
        reference=f"openverse:{result['id']}",
        # Titles repeat, and a collection holds each name once.
        name=f"{title[:200].replace('/', ' ')} ({result['id'][:8]})".strip(),
        title=title,
        tags=", ".join(_text(tag["name"]) for tag in result.get("tags") or []),
        author=_text(result.get("creator")),
        licence=_licence(result),
        page_url=page_url if page_url.startswith(("https://", "http://")) else "",
        width=int(result.get("width") or 0),
        height=int(result.get("height") or 0),
        full_width=int(result.get("width") or 0),
        thumbnail_url=str(result["thumbnail"]),
        restriction="marked as mature" if is_mature else "",
    )


def _text(markup: str | None) -> str:
    return plain_text(usable(markup or ""))


def _licence(result: dict[str, Any]) -> str:
    code = result["license"].lower()
    if code == "pdm":
        return "Public domain"
    if code == "cc0":
        return "CC0"
    return f"CC {code.upper()} {result.get('license_version') or ''}".strip()
