"""What Wikipedia and Commons have in common as sources: their files."""

from abc import abstractmethod
from collections.abc import Sequence

from enrich_site.errors import InputError
from retrieval.attribution import picture_title
from retrieval.bank.store import NewPicture
from retrieval.picture_sources.base import Candidate, PictureSource
from retrieval.wikimedia.addresses import is_file_name
from retrieval.wikimedia.client import Wiki
from retrieval.wikimedia.files import FileInfo
from retrieval.wikimedia.markup import ShownPicture
from retrieval.wikimedia.service import file_in


class WikiSource(PictureSource):
    wiki: Wiki

    @abstractmethod
    def key_of(self, name: str) -> str:
        """How a reference names this file of `wiki`."""

    @abstractmethod
    def file_of(self, key: str) -> tuple[Wiki, str]:
        """The wiki to ask, and the file's name."""

    def candidate(self, shown: ShownPicture, info: FileInfo, caption_language: str = "", key: str = "") -> Candidate:
        return Candidate(
            reference=f"{self.name}:{key or self.key_of(shown.name)}",
            name=shown.name,
            title=picture_title(shown.name, info.source),
            caption=shown.caption,
            alt=shown.alt,
            caption_language=caption_language if shown.caption or shown.alt else "",
            description=info.description,
            description_language=info.description_language,
            author=info.author,
            licence=info.licence,
            page_url=info.source,
            width=info.width,
            height=info.height,
            full_width=info.full_width,
            thumbnail_url=info.small_url,
            restriction=info.restriction,
        )

    def look_up(self, key: str) -> Candidate:
        name, info = self._usable_file(key)
        return self.candidate(ShownPicture(name), info, key=key)

    def thumbnails(self, candidates: Sequence[Candidate]) -> list[bytes | InputError]:
        outcomes = self.wiki.media.get_all([candidate.thumbnail_url for candidate in candidates])
        return [file_in(outcome) for outcome in outcomes]

    def full_size(self, key: str) -> NewPicture:
        name, info = self._usable_file(key)
        return self.candidate(ShownPicture(name), info, key=key).picture(self.wiki.download(info.url))

    def close(self) -> None:
        self.wiki.close()

    def _usable_file(self, key: str) -> tuple[str, FileInfo]:
        wiki, name = self.file_of(key)
        info = wiki.file_infos([name]).get(name) if is_file_name(name) else None
        if info is None:
            raise InputError(f"{self.title} has no file “{name}”.")
        if info.unusable:
            raise InputError(f"“{name}” cannot be used: {info.unusable}.")
        return name, info
