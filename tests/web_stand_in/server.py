"""The stand-in's server: routes, the services' rate limits, delays, outages and counts.

    with running(pictures_in(folder), delays=LIKELY_DELAYS) as web, override_settings(**web.settings): ...

Its limits are written down here a second time on purpose, so that they check Enrich's own.
"""

import math
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.factories.wikipedia import loopback_server
from tests.web_stand_in.replies import NOT_FOUND, Replies, as_json

# By kind of request, in seconds. They are assumptions: no real service has been timed.
LIKELY_DELAYS = {"query": 0.4, "article": 0.3, "media": 0.15, "openverse": 0.5, "openverse thumbnail": 0.3}
ARTICLE_BYTES = 80_000  # packed; also an assumption
MEDIA_BYTES_PER_SECOND = 25_000_000 / 8
AT_ONCE = {"query": 1, "article": 3, "media": 2}
# The kinds that count together, how many of them, and in how many seconds.
RATES = (
    (("query",), 4, 1),
    (("article",), 4, 1),
    (("query", "article"), 200, 60),
    (("openverse",), 20, 60),
    (("openverse",), 200, 24 * 3600),
    (("openverse thumbnail",), 1000, 24 * 3600),
)


@dataclass
class Request:
    time: float
    service: str  # wikipedia, commons, media, openverse or elsewhere
    kind: str
    path: str
    agent: str
    status: int = 0
    bytes: int = 0


class StandIn:
    """`down` holds the services that answer 503, and `throttled` maps those that answer 429 to their Retry-After.

    `trouble(path)` may return a reply to give instead.
    """

    def __init__(self, pictures, delays, article_bytes, clock):
        self.replies = Replies(pictures, article_bytes)
        self.delays = delays
        self.clock = clock
        self.down = set()
        self.throttled = {}
        self.trouble = lambda path: None
        self.requests = []
        self.most_at_once = Counter()
        self._under_way = Counter()
        self._lock = threading.Lock()

    @property
    def settings(self):
        url = self.replies.url
        return {
            "WIKIPEDIA_URL": url + "/wikipedia/{language}",
            "COMMONS_URL": f"{url}/commons",
            "OPENVERSE_URL": f"{url}/openverse",
        }

    @property
    def environment(self):
        """The same, for a process of its own."""
        return {f"ENRICH_{name}": value for name, value in self.settings.items()}

    @property
    def counts(self):
        return Counter(request.kind for request in self.requests)

    @property
    def bytes_sent(self):
        return sum(request.bytes for request in self.requests)

    @property
    def refusals(self):
        return [request for request in self.requests if request.status == 429]

    def answer(self, handler):
        url = urlsplit(handler.path)
        service = url.path.split("/")[1]
        kind = _kind_of(service, url.path)
        with self._lock:
            request = Request(self.clock.monotonic(), service, kind, handler.path, handler.headers["User-Agent"] or "")
            retry_after = self._seconds_past_limits(request)
            self.requests.append(request)
            self._under_way[kind] += 1
            self.most_at_once[kind] = max(self.most_at_once[kind], self._under_way[kind])
        try:
            reply = self._refusal(request, retry_after) or self._reply(service, url.path, dict(parse_qsl(url.query)))
            request.status = reply[0]
            request.bytes = len(reply[2])
            if kind in self.delays:
                time.sleep(self.delays[kind] + request.bytes / MEDIA_BYTES_PER_SECOND)
            return reply
        finally:
            with self._lock:
                self._under_way[kind] -= 1

    def _seconds_past_limits(self, request):
        if self._under_way[request.kind] >= AT_ONCE.get(request.kind, math.inf):
            return 5
        for kinds, allowed, seconds in RATES:
            if request.kind in kinds:
                times = [old.time for old in self.requests if old.kind in kinds and old.time > request.time - seconds]
                if len(times) >= allowed:
                    return math.ceil(times[-allowed] + seconds - request.time)
        return 0

    def _refusal(self, request, retry_after):
        if request.service in self.down:
            return 503, {}, b"Service unavailable"
        if request.service in self.throttled or retry_after:
            return _too_many(self.throttled.get(request.service, retry_after))
        if request.kind in AT_ONCE and not re.search(r"\(.*(@|https?://).*\)", request.agent):
            return 403, {}, b"Please set a user agent with a contact."
        return self.trouble(request.path)

    def _reply(self, service, path, given):
        parts = [unquote(part) for part in path.strip("/").split("/")[1:]]
        replies = self.replies
        match [service, *parts]:
            case ["commons", "w", "api.php"]:
                return replies.query("commons", given)
            case ["wikipedia", language, "w", "api.php"] if language in replies.wikipedias:
                return replies.query(language, given)
            case ["wikipedia", language, "api", "rest_v1", "page", "html", title] if language in replies.wikipedias:
                return replies.article(language, title.replace("_", " "))
            case ["media", "wikipedia", "commons", "thumb", _, _, name, sized]:
                return replies.thumbnail(name.replace("_", " "), int(sized.partition("px-")[0])) or _too_many(10)
            case ["media", *_]:
                return _too_many(10)  # an original
            case ["openverse", "v1", "images"]:
                return replies.openverse_search(given)
            case ["openverse", "v1", "images", identifier] if identifier in replies.by_identifier:
                return as_json(replies.openverse_result(replies.by_identifier[identifier]))
            case ["openverse", "v1", "images", identifier, "thumb"] if identifier in replies.by_identifier:
                return 200, {}, replies.by_identifier[identifier].at_width(600)
            case ["elsewhere", identifier] if identifier in replies.by_identifier:
                return 200, {}, replies.by_identifier[identifier].at_width(1024)
        return NOT_FOUND


@contextmanager
def running(pictures, delays=None, article_bytes=ARTICLE_BYTES, clock=time):
    """A `StandIn` that serves these `library.Picture`s. Without `delays` it answers at once."""
    stand_in = StandIn(pictures, delays or {}, article_bytes, clock)
    with loopback_server(stand_in.answer) as stand_in.replies.url:
        yield stand_in


def _kind_of(service, path):
    if path.endswith("/w/api.php"):
        return "query"
    if service == "wikipedia":
        return "article"
    if service == "openverse" and path.endswith("/thumb/"):
        return "openverse thumbnail"
    return service


def _too_many(seconds):
    return 429, {"Retry-After": seconds}, b"Too many requests"
