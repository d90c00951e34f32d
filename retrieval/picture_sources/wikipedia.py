"""Wikipedia's articles as a source, in a book's language and in English. Their pictures come with captions."""

import re

from enrich_site.errors import InputError
from retrieval.picture_sources.base import Candidate
from retrieval.picture_sources.wiki_source import WikiSource
from retrieval.wikimedia.client import Article, Wiki, Wikipedia
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.files import FileInfo
from retrieval.wikimedia.markup import ShownPicture, shown_pictures
from retrieval.wikimedia.policy import PERSON_WAITS, Patience
from retrieval.wikimedia.service import Sleep

ARTICLES_PER_SEARCH = 2  # Each takes a request, and another for its English counterpart.


class WikipediaSource(WikiSource):
    """It remembers searches, articles and files while it is open, because a book's concepts share many."""

    name = "wikipedia"
    title = "Wikipedia"
    wiki: Wikipedia

    def __init__(self, language: str, patience: Patience = PERSON_WAITS, sleep: Sleep | None = None) -> None:
        super().__init__(language, patience, sleep)
        self._wikis: dict[str, Wikipedia] = {}
        self.wiki = self._wiki_in(language)
        self._searches: dict[str, list[Article]] = {}
        self._pictures: dict[str, list[ShownPicture]] = {}  # by the article's address
        self._infos: dict[str, FileInfo | None] = {}

    def search(self, words: str, limit: int) -> list[Candidate]:
        shown = self._shown_in(self._articles_for(words))
        unknown = [name for name in list(shown)[:limit] if name not in self._infos]
        # Every Wikipedia knows the files of Commons, so one request serves both languages.
        found = self.wiki.file_infos(unknown)
        for name in unknown:
            self._infos[name] = found.get(name)
        candidates = []
        for name, (picture, language) in list(shown.items())[:limit]:
            info = self._infos[name]
            if info and not info.unusable:
                candidates.append(self.candidate(picture, info, language))
        return candidates

    def with_english(self, words: str) -> list[str]:
        """The words, and then the English title of their best article if that differs. Free after `search`."""
        articles = [] if self.language == "en" else self._articles_for(words)
        if not articles:
            return [words]
        english = re.sub(r" \(.*\)$", "", articles[0].english_title)  # "Cell (biology)"
        if english.lower() in ("", words.lower()):
            return [words]
        return [words, english]

    def key_of(self, name: str) -> str:
        return f"{self.language}:{name}"

    def file_of(self, key: str) -> tuple[Wiki, str]:
        language, _, name = key.partition(":")
        return self._wiki_in(language), name

    def close(self) -> None:
        for wiki in self._wikis.values():
            wiki.close()

    def _wiki_in(self, language: str) -> Wikipedia:
        if language not in self._wikis:
            self._wikis[language] = Wikipedia(language, self.patience, self.sleep)
            self._wikis[language].language = self.language  # Descriptions are wanted in the book's.
        return self._wikis[language]

    def _articles_for(self, words: str) -> list[Article]:
        if words not in self._searches:
            self._searches[words] = self.wiki.search(words, ARTICLES_PER_SEARCH)
        return self._searches[words]

    def _shown_in(self, articles: list[Article]) -> dict[str, tuple[ShownPicture, str]]:
        """Each file of the articles and their English counterparts, with the language of its caption."""
        own = [self.wiki.article_address(article.title) for article in articles]
        english = []
        for article in articles:
            if article.english_title:
                english.append(self._wiki_in("en").article_address(article.english_title))
        self._read(self.wiki, own)
        if english:
            self._read(self._wiki_in("en"), english)
        shown: dict[str, tuple[ShownPicture, str]] = {}
        for language, addresses in ((self.language, own), ("en", english)):
            for address in addresses:
                for picture in self._pictures[address]:
                    if picture.name not in shown or not shown[picture.name][0].caption:
                        shown[picture.name] = (picture, language)
        return shown

    def _read(self, wiki: Wikipedia, addresses: list[str]) -> None:
        unread = [address for address in dict.fromkeys(addresses) if address not in self._pictures]
        for address, outcome in zip(unread, wiki.pages.get_all(unread), strict=True):
            if isinstance(outcome, UnreachableError):
                raise outcome
            # One article that is too large, or gone since the search, is no outage.
            if isinstance(outcome, InputError) or outcome.status == 404:
                self._pictures[address] = []
            elif outcome.status == 200:
                self._pictures[address] = shown_pictures(outcome.body)
            else:
                raise UnreachableError(f"Wikipedia refused an article (status {outcome.status}). Try again later.")
