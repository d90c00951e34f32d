"""A client for Wikipedia that keeps Wikimedia's robot policy: one request at a time, and paced."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from itertools import islice
from typing import Any, Self
from urllib.parse import quote, urlencode, urljoin

import httpx
from django.conf import settings

from enrich_site import __version__
from enrich_site.errors import InputError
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
MAX_WAIT = 900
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
        words = " ".join(re.sub(r'["*?~:!\\]|(?<!\w)-', " ", words.lower()).split())[:300]
        if not words:
            return []
        parts = self._query(list="search", srsearch=words, srlimit=limit, srprop="")
        return list(islice((hit["title"] for part in parts for hit in part["search"]), limit))

    def article_html(self, title: str) -> bytes:
        path = quote(title.strip().replace(" ", "_"), safe="")
        reply = self._get(f"{self.site}/api/rest_v1/page/html/{path}")
        if reply.status != 200:
            raise InputError(f'Wikipedia has no article "{title}" (status {reply.status})')
        return reply.body

    def file_infos(self, names: Sequence[str]) -> dict[str, FileInfo]:
        """Address, credit and licence of each file that exists, by its name without "File:"."""
        titles = "|".join(f"File:{name}" for name in names)
        if len(names) > TITLES_PER_REQUEST or (len(names) > 1 and len(quote(titles)) > MAX_QUERY_BYTES):
            cut = TITLES_PER_REQUEST if len(names) > TITLES_PER_REQUEST else len(names) // 2
            return self.file_infos(names[:cut]) | self.file_infos(names[cut:])
        found: dict[str, FileInfo] = {}
        parts = self._query(titles=titles, **FILE_QUERY)
        # With a single title, further continuation would walk through the file's old versions.
        while set(names) - found.keys() and (part := next(parts, None)) is not None:
            asked = {pair["to"]: pair["from"] for pair in part.get("normalized", [])}
            # A file from Commons is "missing" here, and has its imageinfo all the same.
            for page in filter(lambda page: page.get("imageinfo"), part.get("pages", [])):
                name = file_name(asked.get(page["title"], page["title"]))
                found.setdefault(name, self._file_info(page["imageinfo"][0]))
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
        reasons = {
            "not a picture": not info.get("mime", "").startswith("image/"),
            "not free to reuse": meta.get("NonFree", "").lower() not in ("", "false", "0"),
            "nominated for deletion": meta.get("DeletionReason"),
        }
        return FileInfo(
            url=urljoin(self.site, info.get("thumburl") or info.get("url", "")),
            description=meta.get("ImageDescription", ""),
            author=meta.get("Attribution") or meta.get("Artist") or meta.get("Credit", ""),
            licence=meta.get("LicenseShortName", ""),
            source=info.get("descriptionurl", ""),
            unusable=next((reason for reason, applies in reasons.items() if applies), ""),
        )

    def _query(self, **parameters: object) -> Iterator[dict[str, Any]]:
        base = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5, **parameters}
        continuation: dict[str, object] | None = {}
        while continuation is not None:
            reply = self._get(f"{self.site}/w/api.php?{urlencode(base | continuation)}", api=True)
            body = _json(reply)
            if "query" not in body:
                cause = body.get("error", {}).get("info", f"status {reply.status}")
                raise UnreachableError(f"Wikipedia refused a query: {cause}")
            yield body["query"]
            continuation = body.get("continue")

    def _get(self, url: str, api: bool = False) -> Reply:
        for attempt in range(TRIES):
            if (wait := self._ready_at - time.monotonic()) > MAX_WAIT:
                raise UnreachableError(f"Wikipedia asks us to wait {wait / 60:.0f} minutes. Try again after that.")
            self._sleep(max(0, wait))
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
            if reply.status == 403 and api:
                raise UnreachableError("Wikipedia refused us (403). Check ENRICH_WIKIMEDIA_CONTACT.")
            error = _json(reply).get("error", {}).get("code") if api else None
            busy = error in ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
            if not busy and reply.status not in (429, 502, 503, 504):
                return reply
            self._rest(_retry_after(reply) or backoff)
        raise UnreachableError("Wikipedia is too busy. Try again later.")

    def _rest(self, seconds: float) -> None:
        self._ready_at = max(self._ready_at, time.monotonic() + seconds)


def _json(reply: Reply) -> dict[str, Any]:
    try:
        return dict(json.loads(reply.body))
    except (ValueError, TypeError):
        return {}


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("Retry-After", "")
    date = parsedate_tz(value)
    return max(0, mktime_tz(date) - time.time()) if date else int(value) if value.isdecimal() else 0
