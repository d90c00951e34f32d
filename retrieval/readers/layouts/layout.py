"""What a tool's settings say about a book: its files in order, its title and its authors."""

import posixpath
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from enrich_site.errors import InputError
from enrich_site.sources import Source
from enrich_site.tables import decode
from retrieval.readers.markup import MAX_TEXT_BYTES
from retrieval.readers.omissions import Omissions
from retrieval.readers.project import Project
from retrieval.readers.settings_text import Settings, parse_settings, sequence

MAX_CHAPTERS = 2000
MAX_SETTINGS_BYTES = 2**20
CHAPTER_SUFFIXES = (".md", ".qmd", ".rmd", ".markdown", ".ipynb")


class Entry(NamedTuple):
    """A line of the contents: a file, or without `name` the title of a part."""

    name: str
    depth: int = 0
    title: str = ""


class Layout:
    """Filled by a tool's module. `contents` is the file by which the tool was recognised."""

    def __init__(self, source: Source, contents: str, encoding: str) -> None:
        self.source = source
        self.contents = contents
        self.folder = posixpath.dirname(contents)
        self.entries: list[Entry] = []
        self.unread: list[str] = []  # Listed, but missing or in another format.
        self.lost = Omissions()
        self.about: dict[str, str] = {}  # {field of a manuscript: its value}
        self.project = Project()
        self._encoding = encoding
        self._names: set[str] = set()
        self._lines_seen = 0

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries if entry.name]

    def text(self, link: str, limit: int = MAX_TEXT_BYTES) -> str:
        """A file by its path from the project's folder, or "" if there is none."""
        name = self.source.find(posixpath.join(self.folder, link))
        if not name:
            return ""
        return decode(self.source.read(name, limit), name, self._encoding).replace("\r\n", "\n")

    def settings(self, link: str) -> Settings:
        return self.parsed(self.text(link, MAX_SETTINGS_BYTES), link)

    def parsed(self, text: str, link: str) -> Settings:
        try:
            return parse_settings(text)
        except ValueError as error:
            raise InputError(f"{link} is not well-formed YAML: {error}") from error

    def lines(self, value: object) -> list[object]:
        """The items of a list of contents. They are counted, since YAML's aliases can repeat a list without end."""
        items = sequence(value)
        self._lines_seen += len(items)
        if self._lines_seen > 2 * MAX_CHAPTERS:
            raise InputError(f"{self.contents} lists more than {MAX_CHAPTERS:,} chapter files.")
        return items

    def find(self, link: str) -> str:
        """The chapter file that a link means, with or without its suffix, or ""."""
        path = posixpath.join(self.folder, link.lstrip("/"))
        for suffix in ("", *CHAPTER_SUFFIXES):
            name = self.source.find(path + suffix)
            if name and name.lower().endswith(CHAPTER_SUFFIXES):
                return name
        return ""

    def add(self, link: str, depth: int = 0, title: str = "") -> bool:
        """Add a chapter file. Return whether it exists and was not listed before."""
        name = self.find(link)
        if not name:
            self.unread.append(link)
        if not name or name in self._names:
            return False
        self._names.add(name)
        self.entries.append(Entry(name, depth, title))
        return True

    def add_part(self, title: str, depth: int = 0) -> None:
        if title:
            self.entries.append(Entry("", depth, title))

    def links(self) -> list[str]:
        """Every possible chapter file, by its path from the project's folder, with 2 before 10."""
        prefix = f"{self.folder}/" if self.folder else ""
        names = [name for name in self.source.names if name.startswith(prefix)]
        links = [name.removeprefix(prefix) for name in names if name.lower().endswith(CHAPTER_SUFFIXES)]
        return sorted(links, key=_with_padded_numbers)

    def add_matching(self, pattern: str, depth: int) -> None:
        pattern = pattern.removeprefix("./").replace("**/", "*")
        for link in self.links():
            if fnmatchcase(link, pattern) or fnmatchcase(posixpath.splitext(link)[0], pattern):
                self.add(link, depth)


def _with_padded_numbers(link: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), link.lower())


def is_unpublished(link: str) -> bool:
    """Tools pass over what begins with an underscore: their output, and files that are only included."""
    return any(part.startswith("_") or part == "node_modules" for part in link.split("/"))
