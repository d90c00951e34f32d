"""Requests to an outside service: within its limits, side by side where it allows that, and again while it is busy."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import quote

import httpx

from enrich_site import __version__
from enrich_site.errors import InputError
from enrich_site.progress import time_left
from retrieval.models.web import Turn
from retrieval.wikimedia import pacing
from retrieval.wikimedia.contact import contact_address
from retrieval.wikimedia.fetch import Fetcher, Reply, UnreachableError
from retrieval.wikimedia.policy import FIRST_BACKOFF, Patience, Rules

BUSY_ERRORS = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")  # MediaWiki sends these with status 200.
TRIES_WITHOUT_ANSWER = 3
Sleep = Callable[[float], None]


@dataclass
class _Request:
    url: str
    tries: int = 0
    not_before: float = 0
    leases: list[Turn] = field(default_factory=list)
    outcome: Reply | InputError | None = None


class Service:
    """One interface of a service, such as Wikipedia's API. Its messages call it `title`.

    Only the network's work happens in other threads. The database and `sleep` are used by the calling one.
    """

    def __init__(self, title: str, rules: Rules, fetcher: Fetcher, patience: Patience, sleep: Sleep | None) -> None:
        self.title = title
        self.rules = rules
        self._fetcher = fetcher
        self._patience = patience
        self._sleep = sleep or time.sleep

    def get(self, url: str) -> Reply:
        """Raises `UnreachableError` if the service is down or throttles, and `InputError` for a refused address."""
        (outcome,) = self.get_all([url])
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def get_all(self, urls: Sequence[str]) -> list[Reply | InputError]:
        """For each address its reply, or the error that `get` would raise."""
        agent = self._user_agent()
        requests = [_Request(url) for url in urls]
        running: dict[Future[Reply], _Request] = {}
        try:
            with ThreadPoolExecutor() as threads:
                self._work_through(requests, running, lambda url: threads.submit(self._fetch, url, agent))
        finally:
            for request in running.values():
                pacing.end_turn(request.leases)
        return [request.outcome for request in requests if request.outcome is not None]

    def _work_through(
        self,
        requests: list[_Request],
        running: dict[Future[Reply], _Request],
        start: Callable[[str], Future[Reply]],
    ) -> None:
        waiting = list(requests)
        idle_since = time.monotonic()
        while waiting or running:
            delay = self._delay_of(waiting[0]) if waiting else None
            if delay == 0:
                leases = pacing.take_turn(self.rules.limits, self._patience.lease_seconds)
                if leases is not None:
                    request = waiting.pop(0)
                    request.leases = leases
                    running[start(request.url)] = request
            elif running:
                ended, _ = wait(running, delay, FIRST_COMPLETED)
                for future in ended:
                    request = running.pop(future)
                    self._settle(request, future)
                    if request.outcome is None:
                        waiting.append(request)
                idle_since = time.monotonic()
            elif delay and time.monotonic() - idle_since + delay <= self._patience.longest_wait:
                self._sleep(delay)
            else:
                waiting.pop(0).outcome = self._too_busy(delay or 0)

    def _delay_of(self, request: _Request) -> float:
        return max(request.not_before - time.monotonic(), pacing.seconds_to_wait(self.rules.limits))

    def _user_agent(self) -> str:
        address = contact_address()  # It also stops requests to the services that are not told the address.
        if not self.rules.names_contact:
            return f"Enrich/{__version__} httpx/{httpx.__version__}"
        contact = quote(address, safe=" @:/;,+<>?=&%")  # A header holds ASCII only.
        return f"Enrich/{__version__} ({contact}) httpx/{httpx.__version__}"

    def _fetch(self, url: str, agent: str) -> Reply:
        started = time.monotonic()
        reply = self._fetcher.get(url, agent, self._patience.request_seconds)
        reply.seconds = time.monotonic() - started
        return reply

    def _settle(self, request: _Request, future: Future[Reply]) -> None:
        """Give the request its outcome, or a time at which to try again."""
        backoff = FIRST_BACKOFF * 2**request.tries
        request.tries += 1
        tries_allowed = min(self._patience.tries, self.rules.most_tries)
        try:
            reply = future.result()
            self._rest_after(reply, backoff)
        except UnreachableError as error:
            request.not_before = time.monotonic() + backoff
            if request.tries >= min(tries_allowed, TRIES_WITHOUT_ANSWER):
                request.outcome = UnreachableError(f"{self.title} could not be reached. Try again later.")
                request.outcome.__cause__ = error
        except InputError as error:
            request.outcome = error
        else:
            request.not_before = time.monotonic() + (_retry_after(reply) or backoff)
            if not _is_busy(reply):
                request.outcome = reply
            elif request.tries >= tries_allowed:
                request.outcome = self._too_busy(_retry_after(reply))
                request.outcome.__cause__ = InputError(f"status {reply.status}")
        finally:
            pacing.end_turn(request.leases)

    def _rest_after(self, reply: Reply, backoff: float) -> None:
        """The pauses that hold for everybody on this site. A mere outage makes none, so other sources go on."""
        if not self.rules.limits:
            return
        own_limit = self.rules.limits[0]
        if reply.status == 429 or _error_code(reply) == "ratelimited":
            pacing.pause(self.rules.limits[-1], _retry_after(reply) or backoff)
        if self.rules.rest_after_slow_call and reply.seconds > 1:
            pacing.pause(own_limit, self.rules.rest_after_slow_call)
        if self.rules.bytes_per_second:
            pacing.lengthen_pause(own_limit, len(reply.body) / self.rules.bytes_per_second)

    def _too_busy(self, seconds: float) -> UnreachableError:
        when = "in " + time_left(seconds).removesuffix(" left") if seconds > 60 else "in a moment"
        return UnreachableError(f"{self.title} is too busy for more requests from this site. Try again {when}.")


@contextmanager
def reading_reply_of(title: str) -> Iterator[None]:
    """A reply of an unforeseen shape counts as an outage of that service, so that the others go on."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UnreachableError(f"{title} gave an answer that Enrich cannot read. Try again later.") from error


def file_in(outcome: Reply | InputError) -> bytes | InputError:
    """The body of a download, or why there is none."""
    if isinstance(outcome, InputError):
        return outcome
    if outcome.status != 200:
        return InputError(f"the file could not be downloaded (status {outcome.status})")
    return outcome.body


def download(service: Service, url: str) -> bytes:
    file = file_in(service.get(url))
    if isinstance(file, InputError):
        raise file
    return file


def _error_code(reply: Reply) -> object:
    error = reply.json.get("error")
    return error.get("code") if isinstance(error, dict) else None


def _is_busy(reply: Reply) -> bool:
    return reply.status in (429, 502, 503, 504) or _error_code(reply) in BUSY_ERRORS


def _retry_after(reply: Reply) -> float:
    """The seconds that the reply asks us to wait, given as a number or as a date. 0 if it does not say."""
    value = reply.headers.get("Retry-After", "")
    if value.isdecimal():
        return int(value)
    date = parsedate_tz(value)
    if date:
        return max(0, mktime_tz(date) - time.time())
    return 0
