"""Wikimedia's limits for a client that does not sign in, and what they mean for a gathering."""

import math
import re
from dataclasses import dataclass

from django.conf import settings

from enrich_site.errors import InputError
from enrich_site.progress import time_left
from retrieval.wikimedia.pacing import Limit

REQUEST_SECONDS = 60 / 190  # the limit is 200 requests a minute over all wikis, and under 5 a second
FIRST_BACKOFF = 5
TITLES_PER_REQUEST = 50
STANDARD_WIDTHS = (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)  # no others are served
FULL_WIDTH = 1280  # 11 cm at 300 dpi
SMALL_WIDTH = 330  # enough for a card and for an encoder
MAX_ARTICLES = 20

# Assumptions, for the estimate alone.
PICTURES_PER_ARTICLE = 4
BYTES_PER_PICTURE = 450_000


@dataclass(frozen=True)
class Rules:
    """How one interface of a service may be used. A rest holds its first limit, and a 429 its last and widest."""

    limits: tuple[Limit, ...]
    names_contact: bool = False
    most_tries: int = 6
    rest_after_slow_call: float = 0  # seconds
    bytes_per_second: float = 0


_ALL_WIKIS = Limit("wikis", 1, REQUEST_SECONDS)
ACTION_API = Rules((Limit("wiki queries at once", 1), _ALL_WIKIS), names_contact=True, rest_after_slow_call=5)
REST_API = Rules((Limit("wiki articles at once", 3), _ALL_WIKIS), names_contact=True)
# The policy sets no rate for files, so ten a second is our own. One file is not worth many tries.
MEDIA = Rules(
    (Limit("wiki files at once", 2), Limit("wiki files", 1, 0.1)),
    names_contact=True,
    most_tries=2,
    bytes_per_second=25_000_000 / 8,
)


@dataclass(frozen=True)
class Patience:
    """When to give up on a request."""

    tries: int
    longest_wait: float  # seconds, for a turn
    request_seconds: float

    @property
    def lease_seconds(self) -> float:
        """The longest that a request can last: its last read may begin just before its time is up."""
        return 2 * self.request_seconds


PERSON_WAITS = Patience(tries=1, longest_wait=7, request_seconds=8)  # The wait outlasts a rest after a slow call.
SHORT_JOB = Patience(tries=2, longest_wait=30, request_seconds=30)
LONG_JOB = Patience(tries=6, longest_wait=900, request_seconds=60)


@dataclass(frozen=True)
class GatheringEstimate:
    concepts: int
    articles: int
    pictures: int
    bytes: int
    seconds: int

    @property
    def time(self) -> str:
        return time_left(self.seconds).removesuffix(" left")

    @property
    def summary(self) -> str:
        articles = f"up to {self.articles:,} articles, " if self.articles else ""
        return (
            f"{self.concepts:,} concepts, {articles}about {self.pictures:,} pictures "
            f"and {math.ceil(self.bytes / 2**20):,} MB, in {self.time}"
        )


def estimate(concepts: int, articles_per_concept: int, reads_articles: bool) -> GatheringEstimate:
    """A download is taken to last as long as the turn of any other request."""
    pictures = concepts * articles_per_concept * PICTURES_PER_ARTICLE
    articles = concepts * articles_per_concept if reads_articles else 0
    requests = concepts + articles + pictures + math.ceil(pictures / TITLES_PER_REQUEST)
    seconds = math.ceil(requests * REQUEST_SECONDS)
    return GatheringEstimate(concepts, articles, pictures, pictures * BYTES_PER_PICTURE, seconds)


def site_address(language: str) -> str:
    """The Wikipedia of this language."""
    if not re.fullmatch(r"[a-z]{2,12}(-[a-z]+){0,2}", language):
        raise InputError(f'"{language}" is not the code of a Wikipedia, such as en or de')
    return settings.WIKIPEDIA_URL.format(language=language)
