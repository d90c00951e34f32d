"""What every export format offers."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from assignment.book_export.edition import Edition
from enrich_site.progress import Progress


class AuthorsFile(NamedTuple):
    """A file as it was imported."""

    data: bytes
    chapter: str = ""  # its name, in a book that came as several files


class ExportFormat(ABC):
    """Pages list the formats, so a format's module imports its heavy libraries only when it writes."""

    name: str  # in the API and in jobs; the `Book.format` of a book that came in this format
    label: str
    suffixes: tuple[str, ...]  # in lower case; a download gets the first
    holds_pictures: bool  # if not, they are files beside it, and a download is a zip

    @abstractmethod
    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        """Write the whole book from `sequence.parts` and `edition.credited()`."""

    def not_arrived(self, edition: Edition, path: Path) -> list[str]:
        """Read back what `write` wrote, and return a note on each part of the book that is not there."""
        return []


class InsertingFormat(ExportFormat):
    """A format that can also return the author's own file, with nothing changed but our pictures added."""

    @abstractmethod
    def insert(self, edition: Edition, original: AuthorsFile, path: Path, progress: Progress) -> None:
        """Write `original` with the pictures of `sequence.anchors`."""

    def write_linked_files(self, edition: Edition, folder: Path) -> None:
        """Write whatever the author's files link to. Most formats hold it all."""
