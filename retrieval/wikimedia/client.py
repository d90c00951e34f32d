"""A client for one of Wikimedia's wikis that keeps its robot policy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote, urlencode

from django.conf import settings

from enrich_site.errors import InputError
from retrieval.wikimedia import policy
from retrieval.wikimedia.fetch import Fetcher, UnreachableError
from retrieval.wikimedia.files import FILE_QUERY, FileInfo, read_file_info
from retrieval.wikimedia.markup import file_name
from retrieval.wikimedia.policy import LONG_JOB, TITLES_PER_REQUEST, Patience
from retrieval.wikimedia.service import Service, Sleep, download, reading_reply_of

MAX_QUERY_BYTES = 7000  # servers refuse longer addresses


@dataclass(frozen=True)
class Article:
    title: str
    english_title: str  # that of the same article in the English Wikipedia, if there is one


class Wiki:
    """Use it in a `with` block. Text comes in `language` where it can. `sleep` lets a waiting job be cancelled."""

    def __init__(self, title: str, site: str, language: str, patience: Patience, sleep: Sleep | None) -> None:
        self.title = title
        self.site = site
        self.language = language
        self._fetcher = Fetcher(trusted=site)
        self.api = Service(title, policy.ACTION_API, self._fetcher, patience, sleep)
        self.pages = Service(title, policy.REST_API, self._fetcher, patience, sleep)
        self.media = Service("Wikimedia's file server", policy.MEDIA, self._fetcher, patience, sleep)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._fetcher.close()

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
        with reading_reply_of(self.title):
            for part in self._query(titles=titles, **FILE_QUERY):
                title_as_asked = {pair["to"]: pair["from"] for pair in part.get("normalized", [])}
                for page in part.get("pages", []):
                    # A file from Commons is "missing" on Wikipedia, and has its imageinfo all the same.
                    if page.get("imageinfo"):
                        name = file_name(title_as_asked.get(page["title"], page["title"]))
                        found.setdefault(name, read_file_info(page, self.site, self.language))
                if all(name in found for name in names):
                    break
        return found

    def download(self, url: str) -> bytes:
        return download(self.media, url)

    def query_address(self, **parameters: object) -> str:
        query = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5, **parameters}
        return f"{self.site}/w/api.php?{urlencode(query)}"

    def _found_pages(self, search: dict[str, object], limit: int) -> list[dict[str, Any]]:
        """The pages that a search generates, best first."""
        pages: dict[str, dict[str, Any]] = {}
        for part in self._query(**search):
            for page in part.get("pages", []):
                pages[page["title"]] = page | pages.get(page["title"], {})  # Its details may come in parts.
            if len(pages) >= limit and part["is_whole"]:
                break
        return sorted(pages.values(), key=lambda page: page.get("index", 0))[:limit]

    def _query(self, **parameters: object) -> Iterator[dict[str, Any]]:
        """The parts of the API's answer, each fetched when asked for. In one that `is_whole`, no page lacks details."""
        continuation: dict[str, object] = {}
        while True:
            reply = self.api.get(self.query_address(**parameters | continuation))
            if reply.status == 403:
                raise UnreachableError(f"{self.title} refuses requests from this site. Check the contact address.")
            if "query" not in reply.json and "batchcomplete" not in reply.json:  # No hits, no "query".
                cause = reply.json.get("error", {}).get("info", f"status {reply.status}")
                raise UnreachableError(f"{self.title} refused a query: {cause}")
            yield reply.json.get("query", {}) | {"is_whole": "batchcomplete" in reply.json}
            following = reply.json.get("continue", {})
            # With a single file, "iistart" would walk through its old versions.
            if not following or following == continuation or "iistart" in following:
                return
            continuation = following


class Wikipedia(Wiki):
    def __init__(self, language: str = "en", patience: Patience = LONG_JOB, sleep: Sleep | None = None) -> None:
        super().__init__("Wikipedia", policy.site_address(language), language, patience, sleep)

    def search(self, words: str, limit: int) -> list[Article]:
        """The best articles."""
        if not plain_words(words):
            return []
        articles = []
        with reading_reply_of(self.title):
            for page in self._found_pages(article_search(words, limit), limit):
                links = page.get("langlinks", [])
                articles.append(Article(page["title"], links[0]["title"] if links else ""))
        return articles

    def article_address(self, title: str) -> str:
        path = quote(title.strip().replace(" ", "_"), safe="")
        return f"{self.site}/api/rest_v1/page/html/{path}"

    def article_html(self, title: str) -> bytes:
        reply = self.pages.get(self.article_address(title))
        if reply.status != 200:
            raise InputError(f'Wikipedia has no article "{title}" (status {reply.status})')
        return reply.body


class Commons(Wiki):
    def __init__(self, language: str = "en", patience: Patience = LONG_JOB, sleep: Sleep | None = None) -> None:
        super().__init__("Wikimedia Commons", settings.COMMONS_URL, language, patience, sleep)

    def search(self, words: str, limit: int) -> dict[str, FileInfo]:
        """The best pictures, by name."""
        if not plain_words(words):
            return {}
        files = {}
        with reading_reply_of(self.title):
            for page in self._found_pages(file_search(words, limit), limit):
                if page.get("imageinfo"):
                    files[file_name(page["title"])] = read_file_info(page, self.site, self.language)
        return files


def plain_words(words: str) -> str:
    """Without its operators, a concept such as "Rome: why?" is searched as plain words."""
    without_operators = re.sub(r'["*?~:!|\\]|(?<!\w)-', " ", words.lower())
    return " ".join(without_operators.split())[:200]


def article_search(words: str, limit: int) -> dict[str, object]:
    search = {"generator": "search", "gsrsearch": plain_words(words), "gsrlimit": limit}
    return search | {"prop": "langlinks", "lllang": "en", "lllimit": "max"}


def file_search(words: str, limit: int) -> dict[str, object]:
    search = {
        "generator": "search",
        "gsrsearch": f"{plain_words(words)} filetype:bitmap|drawing",
        "gsrnamespace": 6,
        "gsrlimit": min(limit, TITLES_PER_REQUEST),
    }
    return search | FILE_QUERY
