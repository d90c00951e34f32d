"""One real request to each outside service, and how its reply differs from what Enrich assumes."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from PIL import Image, UnidentifiedImageError

from enrich_site.errors import InputError
from retrieval.licences import parse_licence
from retrieval.picture_sources import openverse
from retrieval.wikimedia.client import Commons, Wikipedia, article_search, file_search
from retrieval.wikimedia.contact import contact_address
from retrieval.wikimedia.fetch import Reply
from retrieval.wikimedia.files import ASKED_WIDTH, read_file_info
from retrieval.wikimedia.markup import shown_pictures
from retrieval.wikimedia.policy import SMALL_WIDTH, Patience
from retrieval.wikimedia.service import Service, reading_reply_of

ONE_TRY = Patience(tries=1, longest_wait=30, request_seconds=30)
HITS = 10
LANGUAGE = "es"  # Any but English, so that language links are tried too.
NOT_TRIED = "not tried, because the search before it gave nothing to ask for"
# What every result of a search must have. A dot leads into an object, or into a list's first item.
ARTICLE_FIELDS = {"title": str, "index": int}
FILE_FIELDS = {
    "title": str,
    "index": int,
    "imageinfo.width": int,
    "imageinfo.height": int,
    "imageinfo.mime": str,
    "imageinfo.thumburl": str,
    "imageinfo.descriptionurl": str,
}
OPENVERSE_FIELDS = {"id": str, "url": str, "thumbnail": str, "foreign_landing_url": str, "license": str, "mature": bool}


@dataclass(frozen=True)
class Finding:
    service: str
    differences: list[str]


def check_sources(words: str) -> Iterator[Finding]:
    """Five requests at most. `words` should have pictures everywhere, in Spanish and in English."""
    contact_address()
    with (
        Wikipedia(LANGUAGE, ONE_TRY) as wikipedia,
        Commons(LANGUAGE, ONE_TRY) as commons,
        closing(openverse.OpenverseSource(LANGUAGE, ONE_TRY)) as source,
    ):
        check = _Check(words, wikipedia, commons, source.api)
        yield _finding("Wikipedia's search", check.wikipedia_search)
        yield _finding("Wikipedia's articles", check.article)
        yield _finding("Commons' search", check.commons_search)
        yield _finding("Wikimedia's thumbnails", check.thumbnail)
        yield _finding("Openverse's search", check.openverse_search)


def _finding(service: str, check: Callable[[], Iterator[str]]) -> Finding:
    differences = []
    try:
        with reading_reply_of(service):
            for difference in check():
                differences.append(difference)
    except InputError as error:
        differences.append(f"{error} ({error.__cause__})" if error.__cause__ else str(error))
    return Finding(service, differences)


class _Check:
    """Each method makes one request, and yields the differences. A search leaves an address for the next check."""

    def __init__(self, words: str, wikipedia: Wikipedia, commons: Commons, openverse_api: Service) -> None:
        self.words = words
        self.wikipedia = wikipedia
        self.commons = commons
        self.openverse_api = openverse_api
        self.article_url = ""
        self.thumbnail_url = ""

    def wikipedia_search(self) -> Iterator[str]:
        reply = _ask(self.wikipedia.api, self.wikipedia.query_address(**article_search(self.words, HITS)))
        pages = _results(reply, "query.pages")
        yield from _missing_fields(pages, ARTICLE_FIELDS)
        yield from _fields_that_none_has(pages, {"langlinks.title": str})
        best = min(pages, key=lambda page: page.get("index", 0))
        self.article_url = self.wikipedia.article_address(best["title"])

    def article(self) -> Iterator[str]:
        pictures = shown_pictures(_ask(self.wikipedia.pages, self.article_url).body)
        if not any(picture.caption for picture in pictures):
            yield f"no picture with a caption was recognised in {self.article_url}"

    def commons_search(self) -> Iterator[str]:
        reply = _ask(self.commons.api, self.commons.query_address(**file_search(self.words, HITS)))
        pages = _results(reply, "query.pages")
        yield from _missing_fields(pages, FILE_FIELDS)
        expected = {
            "badfile": bool,
            "imageinfo.extmetadata.LicenseShortName.value": str,
            "imageinfo.extmetadata.Restrictions.value": str,
            "imageinfo.extmetadata.ImageDescription.value._type": str,
        }
        yield from _fields_that_none_has(pages, expected)
        files = [read_file_info(page, self.commons.site, LANGUAGE) for page in pages]
        wide_files = [file for file in files if file.width > SMALL_WIDTH and not file.unusable]
        if not wide_files:
            yield f"no result is a free picture with “{ASKED_WIDTH}px-” in its thumburl"
            return
        self.thumbnail_url = wide_files[0].small_url

    def thumbnail(self) -> Iterator[str]:
        body = _ask(self.commons.media, self.thumbnail_url).body
        try:
            width = Image.open(io.BytesIO(body)).width
        except UnidentifiedImageError:
            yield f"{self.thumbnail_url} is not a picture"
            return
        if width != SMALL_WIDTH:
            yield f"{self.thumbnail_url} is {width} pixels wide, not {SMALL_WIDTH}"

    def openverse_search(self) -> Iterator[str]:
        reply = _ask(self.openverse_api, openverse.search_address(self.words, openverse.PAGE_SIZE))
        for scope, assumed in (("burst", f"{openverse.PER_MINUTE}/min"), ("sustained", f"{openverse.PER_DAY}/day")):
            stated = reply.headers.get(f"x-ratelimit-limit-anon_{scope}", assumed)
            if stated != assumed:
                yield f"its limit is {stated}, not {assumed}"
        results = _results(reply, "results")
        yield from _missing_fields(results, OPENVERSE_FIELDS)
        for licence in sorted({openverse.read_result(result).licence for result in results}):
            if parse_licence(licence).code == "unknown":
                yield f"the licence “{licence}” is not known"


def _ask(service: Service, url: str) -> Reply:
    if not url:
        raise InputError(NOT_TRIED)
    reply = service.get(url)
    if reply.status != 200:
        raise InputError(f"status {reply.status}, not 200, for {url}")
    return reply


def _results(reply: Reply, path: str) -> list[Any]:
    results = _at(reply.json, path)
    if not isinstance(results, list) or not results:
        beginning = reply.body[:200].decode(errors="replace")
        raise InputError(f"no list of results at {path}; the reply begins {beginning!r}")
    return results


def _missing_fields(results: list[Any], fields: dict[str, type]) -> Iterator[str]:
    for path, kind in fields.items():
        lacking = sum(not isinstance(_at(result, path), kind) for result in results)
        if lacking:
            yield f"{lacking} of {len(results)} results have no {path} of type {kind.__name__}"


def _fields_that_none_has(results: list[Any], fields: dict[str, type]) -> Iterator[str]:
    for path, kind in fields.items():
        if not any(isinstance(_at(result, path), kind) for result in results):
            yield f"no result has {path} of type {kind.__name__}"


def _at(content: Any, path: str) -> Any:
    for key in path.split("."):
        if isinstance(content, list) and content:
            content = content[0]
        content = content.get(key) if isinstance(content, dict) else None
    return content
