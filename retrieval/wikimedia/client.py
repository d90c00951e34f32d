"""A client for Wikipedia that keeps Wikimedia's robot policy: one request at a time, and paced."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Self
from urllib.parse import quote, urlencode, urljoin

import httpx
from django.conf import settings

from enrich_site import __version__
from enrich_site.errors import InputError
from retrieval.attribution import author_name
from retrieval.wikimedia.fetch import Fetcher, Reply, UnreachableError
from retrieval.wikimedia.markup import file_name, plain_text
from retrieval.wikimedia.policy import (
    FIRST_BACKOFF,
    MEDIA_BYTES_PER_SECOND,
    REQUEST_SECONDS,
    REST_AFTER_SLOW_CALL,
    THUMBNAIL_WIDTH,
    TITLES_PER_REQUEST,
    site_address,
)

TRIES = 6
MAX_WAIT = 900  # seconds
BUSY_STATUSES = (429, 502, 503, 504)
BUSY_ERRORS = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
MAX_QUERY_BYTES = 7000  # servers refuse longer addresses
FILE_QUERY = {
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
    "iiurlwidth": THUMBNAIL_WIDTH,
    "iiextmetadatafilter": "LicenseShortName|Artist|Attribution|Credit|ImageDescription|NonFree|DeletionReason",
}


@dataclass(frozen=True)
class FileInfo:
    url: str
    description: str
    author: str
    licence: str
    source: str
    unusable: str  # the reason to leave it out, if there is one


class Wikipedia:
    """Use it in a `with` block. `sleep` lets a job stay cancellable while it waits."""

    def __init__(self, language: str = "en", sleep: Callable[[float], None] | None = None) -> None:
        self.site = site_address(language)
        # A header holds ASCII only.
        contact = quote(settings.WIKIMEDIA_CONTACT, safe=" @:/;,+<>?=&%")
        agent = f"Enrich/{__version__} ({contact}) httpx/{httpx.__version__}"
        self._fetcher = Fetcher(agent, trusted=self.site)
        self._sleep = sleep or time.sleep
        self._ready_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._fetcher.close()

    def search(self, words: str, limit: int) -> list[str]:
        """The titles of the best articles."""
        # Without its operators, a concept such as "Rome: why?" is searched as plain words.
        without_operators = re.sub(r'["*?~:!\\]|(?<!\w)-', " ", words.lower())
        words = " ".join(without_operators.split())[:300]
        if not words:
            return []
        titles = []
        for part in self._query(list="search", srsearch=words, srlimit=limit, srprop=""):
            titles += [hit["title"] for hit in part["search"]]
            if len(titles) >= limit:
                break
        return titles[:limit]

    def article_html(self, title: str) -> bytes:
        path = quote(title.strip().replace(" ", "_"), safe="")
        reply = self._get(f"{self.site}/api/rest_v1/page/html/{path}")
        if reply.status != 200:
            raise InputError(f'Wikipedia has no article "{title}" (status {reply.status})')
        return reply.body

    def file_infos(self, names: Sequence[str]) -> dict[str, FileInfo]:
        """Address, credit and licence of each file that exists, by its name without "File:"."""
        if not names:
            return {}
        if len(names) > TITLES_PER_REQUEST:
            return self.file_infos(names[:TITLES_PER_REQUEST]) | self.file_infos(names[TITLES_PER_REQUEST:])
        titles = "|".join(f"File:{name}" for name in names)
        if len(names) > 1 and len(quote(titles)) > MAX_QUERY_BYTES:
            half = len(names) // 2
            return self.file_infos(names[:half]) | self.file_infos(names[half:])
        found: dict[str, FileInfo] = {}
        for part in self._query(titles=titles, **FILE_QUERY):
            title_as_asked = {pair["to"]: pair["from"] for pair in part.get("normalized", [])}
            for page in part.get("pages", []):
                # A file from Commons is "missing" here, and has its imageinfo all the same.
                if page.get("imageinfo"):
                    name = file_name(title_as_asked.get(page["title"], page["title"]))
                    found.setdefault(name, self._file_info(page["imageinfo"][0]))
            # With a single title, further continuation would walk through the file's old versions.
            if all(name in found for name in names):
                break
        return found

    def download(self, url: str) -> bytes:
        reply = self._get(url)
        self._rest(len(reply.body) / MEDIA_BYTES_PER_SECOND)
        if reply.status != 200:
            raise InputError(f"the file could not be downloaded (status {reply.status})")
        return reply.body

    def _file_info(self, info: dict[str, Any]) -> FileInfo:
        fields = info.get("extmetadata") or {}  # PHP writes an empty object as a list
        meta = {name: plain_text(str(field["value"])) for name, field in fields.items()}
        return FileInfo(
            url=urljoin(self.site, info.get("thumburl") or info.get("url", "")),
            description=meta.get("ImageDescription", ""),
            author=_author(meta),
            licence=meta.get("LicenseShortName", ""),
            source=info.get("descriptionurl", ""),
            unusable=_why_unusable(info.get("mime", ""), meta),
        )

    def _query(self, **parameters: object) -> Iterator[dict[str, Any]]:
        """The parts of the API's answer. Each is fetched when it is asked for."""
        base = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5, **parameters}
        continuation: dict[str, object] | None = {}
        while continuation is not None:
            query = base | continuation
            reply = self._get(f"{self.site}/w/api.php?{urlencode(query)}", api=True)
            if "query" not in reply.json:
                cause = reply.json.get("error", {}).get("info", f"status {reply.status}")
                raise UnreachableError(f"Wikipedia refused a query: {cause}")
            yield reply.json["query"]
            continuation = reply.json.get("continue")

    def _get(self, url: str, api: bool = False) -> Reply:
        """Fetch at the allowed pace, and try again while Wikipedia is busy."""
        for attempt in range(TRIES):
            self._wait_for_turn()
            started = time.monotonic()
            self._rest(REQUEST_SECONDS)
            backoff = FIRST_BACKOFF * 2**attempt
            try:
                reply = self._fetcher.get(url)
            except UnreachableError:
                if attempt >= 2:
                    raise
                self._rest(backoff)
                continue
            if api and time.monotonic() - started > 1:
                self._rest(REST_AFTER_SLOW_CALL)
            if api and reply.status == 403:
                raise UnreachableError("Wikipedia refused us (403). Check ENRICH_WIKIMEDIA_CONTACT.")
            api_error = reply.json.get("error", {}).get("code") if api else None
            if api_error not in BUSY_ERRORS and reply.status not in BUSY_STATUSES:
                return reply
            self._rest(_retry_after(reply) or backoff)
        raise UnreachableError("Wikipedia is too busy. Try again later.")

    def _wait_for_turn(self) -> None:
        wait = self._ready_at - time.monotonic()
        if wait > MAX_WAIT:
            raise UnreachableError(f"Wikipedia asks us to wait {wait / 60:.0f} minutes. Try again after that.")
        self._sleep(max(0, wait))

    def _rest(self, seconds: float) -> None:
        """Send no further request for this long."""
        self._ready_at = max(self._ready_at, time.monotonic() + seconds)


def _author(meta: dict[str, str]) -> str:
    """The credit line that the author asks for, or else the first field that names somebody."""
    for field in ("Attribution", "Artist", "Credit"):
        name = author_name(meta.get(field, ""))
        if name:
            return name
    return ""


def _why_unusable(media_type: str, meta: dict[str, str]) -> str:
    if not media_type.startswith("image/"):
        return "not a picture"
    if meta.get("NonFree", "").lower() not in ("", "false", "0"):
        return "not free to reuse"
    if meta.get("DeletionReason"):
        return "nominated for deletion"
    return ""


def _retry_after(reply: Reply) -> float:
    """The seconds that the reply asks us to wait, given as a number or as a date. 0 if it does not say."""
    value = reply.headers.get("Retry-After", "")
    if value.isdecimal():
        return int(value)
    date = parsedate_tz(value)
    if date:
        return max(0, mktime_tz(date) - time.time())
    return 0
