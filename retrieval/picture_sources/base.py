"""What a source of pictures is. A new one is a module with a subclass, and a line in `web.SOURCES`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from enrich_site.errors import InputError
from retrieval.bank.store import NewPicture
from retrieval.wikimedia.policy import PERSON_WAITS, Patience
from retrieval.wikimedia.service import Sleep


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A picture on the web, of which no byte has been downloaded. All text is plain, and `asdict` gives JSON."""

    reference: str  # "<source's name>:<its key>". Store this to fetch the picture later.
    name: str  # for its entry in the bank
    title: str
    caption: str = ""  # what an article prints under it
    alt: str = ""  # in the caption's language
    caption_language: str = ""
    description: str = ""  # what its own page says
    description_language: str = ""  # empty if the source does not say
    tags: str = ""  # words to rank it by, not to print
    author: str = ""
    licence: str = ""
    page_url: str
    width: int  # of the original, like the height; 0 if unknown
    height: int
    full_width: int  # of what `full_size` gives; 0 if unknown
    thumbnail_url: str
    restriction: str = ""  # why it must not be suggested, such as "marked as mature"

    @property
    def source(self) -> str:
        return self.reference.partition(":")[0]

    def picture(self, data: bytes, language: str = "") -> NewPicture:
        """These bytes with their caption and credit, ready for the bank. A text in `language` is preferred."""
        only_description_suits = self.description_language == language != self.caption_language
        uses_description = bool(self.description) and (not self.caption or (bool(language) and only_description_suits))
        return NewPicture(
            name=self.name,
            data=data,
            caption=self.description if uses_description else self.caption,
            caption_language=self.description_language if uses_description else self.caption_language,
            alt=self.alt,
            author=self.author,
            licence=self.licence,
            source=self.page_url,
        )


class PictureSource(ABC):
    """Every method raises `UnreachableError`, with a sentence for the page, if the source is down or throttles."""

    name: ClassVar[str]  # begins its references
    title: ClassVar[str]

    def __init__(self, language: str, patience: Patience = PERSON_WAITS, sleep: Sleep | None = None) -> None:
        """`language` is the code of a Wikipedia. Waiting with `sleep` lets a job be cancelled."""
        self.language = language
        self.patience = patience
        self.sleep = sleep

    @abstractmethod
    def search(self, words: str, limit: int) -> list[Candidate]:
        """Free pictures for these words, best first. Restricted ones are among them, and say so."""

    @abstractmethod
    def look_up(self, key: str) -> Candidate:
        """The picture whose reference ends in this key. An `InputError` says why it cannot be had."""

    @abstractmethod
    def thumbnails(self, candidates: Sequence[Candidate]) -> list[bytes | InputError]:
        """A small file for each, or the reason why there is none."""

    @abstractmethod
    def full_size(self, key: str) -> NewPicture:
        """The picture for print, with the credit that its page has today."""

    @abstractmethod
    def close(self) -> None:
        """Release connections."""
