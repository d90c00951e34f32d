"""Wikimedia's limits for a client that does not sign in, and what they mean for a gathering."""

import math
import re
from dataclasses import dataclass

from django.conf import settings

from enrich_site.errors import InputError
from enrich_site.progress import time_left

REQUEST_SECONDS = 60 / 190  # the limit is 200 requests a minute, and 5 a second
REST_AFTER_SLOW_CALL = 5
FIRST_BACKOFF = 5
MEDIA_BYTES_PER_SECOND = 25_000_000 / 8
TITLES_PER_REQUEST = 50
THUMBNAIL_WIDTH = 1280  # one of the few widths that are served; 11 cm at 300 dpi
MAX_ARTICLES = 20

# Assumptions, for the estimate alone.
PICTURES_PER_ARTICLE = 4
BYTES_PER_PICTURE = 450_000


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
        return (
            f"{self.concepts:,} concepts, up to {self.articles:,} articles, about {self.pictures:,} pictures "
            f"and {math.ceil(self.bytes / 2**20):,} MB, in {self.time}"
        )


def estimate(concepts: int, articles_per_concept: int) -> GatheringEstimate:
    articles = concepts * articles_per_concept
    pictures = articles * PICTURES_PER_ARTICLE
    requests = concepts + articles + pictures + math.ceil(pictures / TITLES_PER_REQUEST)
    seconds = math.ceil(requests * REQUEST_SECONDS)
    return GatheringEstimate(concepts, articles, pictures, pictures * BYTES_PER_PICTURE, seconds)


def site_address(language: str) -> str:
    """The Wikipedia of this language, if we may call it."""
    if not settings.WIKIMEDIA_CONTACT:
        raise InputError(
            "Wikimedia asks every client to name its operator. Set ENRICH_WIKIMEDIA_CONTACT to your "
            "e-mail address and start Enrich again."
        )
    if not re.fullmatch(r"[a-z]{2,12}(-[a-z]+){0,2}", language):
        raise InputError(f'"{language}" is not the code of a Wikipedia, such as en or de')
    return settings.WIKIPEDIA_URL.format(language=language)
