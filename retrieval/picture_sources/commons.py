"""The search of Wikimedia Commons as a source. One request gives 50 pictures with their credits."""

from retrieval.picture_sources.base import Candidate
from retrieval.picture_sources.wiki_source import WikiSource
from retrieval.wikimedia.client import Commons, Wiki
from retrieval.wikimedia.markup import ShownPicture
from retrieval.wikimedia.policy import PERSON_WAITS, Patience
from retrieval.wikimedia.service import Sleep

MIN_WIDTH = 120  # No article says here how large a file is shown, so its own size tells an icon.


class CommonsSource(WikiSource):
    name = "commons"
    title = "Wikimedia Commons"
    wiki: Commons

    def __init__(self, language: str, patience: Patience = PERSON_WAITS, sleep: Sleep | None = None) -> None:
        super().__init__(language, patience, sleep)
        self.wiki = Commons(language, patience, sleep)

    def search(self, words: str, limit: int) -> list[Candidate]:
        candidates = []
        for name, info in self.wiki.search(words, limit).items():
            if not info.unusable and info.width > MIN_WIDTH:
                candidates.append(self.candidate(ShownPicture(name), info))
        return candidates

    def key_of(self, name: str) -> str:
        return name

    def file_of(self, key: str) -> tuple[Wiki, str]:
        return self.wiki, key
