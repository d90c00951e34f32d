"""A person's own search of the web. Nothing is stored until they choose a picture. Imports httpx and Pillow."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest

from django.core import signing
from django.core.cache import cache

from assignment.finding.web_collection import web_collection
from enrich_site.errors import InputError
from retrieval.models.books import Book
from retrieval.models.images import Entry
from retrieval.picture_sources.base import Candidate
from retrieval.picture_sources.taking import take_thumbnails
from retrieval.picture_sources.web import SOURCES, Found, WebPictures
from retrieval.pixels.decoding import uniform_jpeg
from retrieval.wikimedia.addresses import file_at
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.policy import SMALL_WIDTH

REMEMBERED_SECONDS = 600  # Openverse allows the site 200 requests a day, so turning a page must not take one.
CHOOSABLE_SECONDS = 24 * 3600
SALT = "a picture from the web"
SOURCE_TITLES = {source.name: source.title for source in SOURCES}


@dataclass
class WebHit:
    candidate: Candidate
    thumbnail: str  # a data: address, so that the page asks no other host

    @property
    def token(self) -> str:
        """What a form sends back to choose it. It is signed, because it names an address to fetch and a licence."""
        return signing.dumps(asdict(self.candidate), salt=SALT, compress=True)

    @property
    def source_title(self) -> str:
        return SOURCE_TITLES[self.candidate.source]

    @property
    def credit(self) -> Entry:
        """An unsaved entry, for showing and judging the licence."""
        candidate = self.candidate
        return Entry(author=candidate.author, licence=candidate.licence, source=candidate.page_url)


def search_web(web: WebPictures, words: str) -> Found:
    """The sources' pictures in turn, without blocked ones. A restricted one comes only by its address."""
    key = "web-search-" + hashlib.sha256(f"{web.language} {words}".encode()).hexdigest()
    found = cache.get(key)
    if found is None:
        found = web.search(words)
        if not found.problems:
            cache.set(key, found, REMEMBERED_SECONDS)
    if file_at(words):
        return found
    pages = [candidate.page_url for candidate in found.candidates if candidate.page_url]
    blocked = set(Entry.objects.filter(source__in=pages, image__blocked=True).values_list("source", flat=True))
    shown = [each for each in found.candidates if not each.restriction and each.page_url not in blocked]
    return Found(_in_turn(shown), found.problems)


def with_thumbnails(web: WebPictures, candidates: Sequence[Candidate]) -> tuple[list[WebHit], list[str]]:
    """Those whose thumbnail came, and a sentence for each server that failed."""
    files = web.thumbnails(candidates)
    hits = []
    problems = []
    for candidate in candidates:
        try:
            hits.append(WebHit(candidate, _data_address(files[candidate.reference])))
        except UnreachableError as error:
            problems.append(str(error))
        except InputError:
            continue  # One damaged file is not worth a message.
    return hits, list(dict.fromkeys(problems))


def take_picture(web: WebPictures, token: str, book: Book, user_id: int) -> Entry:
    """Bring the thumbnail of a `WebHit` into the bank."""
    try:
        candidate = Candidate(**signing.loads(token, salt=SALT, max_age=CHOOSABLE_SECONDS))
    except signing.BadSignature:
        raise InputError("This search is too old to choose from. Search again.") from None
    [outcome] = take_thumbnails(web, [candidate], web_collection(book, user_id))
    if isinstance(outcome, InputError):
        raise InputError(f"{candidate.name} could not be fetched: {outcome}")
    return outcome


def _in_turn(candidates: list[Candidate]) -> list[Candidate]:
    by_source = defaultdict(list)
    for candidate in candidates:
        by_source[candidate.source].append(candidate)
    mixed = []
    for of_one_rank in zip_longest(*by_source.values()):
        mixed += [candidate for candidate in of_one_rank if candidate]
    return mixed


def _data_address(file: bytes | InputError) -> str:
    if isinstance(file, InputError):
        raise file
    jpeg = uniform_jpeg(file, SMALL_WIDTH)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
