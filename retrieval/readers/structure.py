"""The plain book that every reader returns: blocks in reading order, under headings."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.readers.omissions import Omissions
from retrieval.readers.project import Project

LONGEST_TITLE = 300
MAX_CONCEPTS = 200  # in one subsection
IN_FILE = "\\"  # Parts a chapter file's name from an origin in it. No name in a source has this sign.
CHAPTER = re.compile(
    r"(?i)(?:chapter|part|unit|book|lesson|kapitel|chapitre|cap[ií]t[uo]lo|hoofdstuk|глава)\s+"
    r"(?:\d+|[ivxlc]+|one|two|three|four|five|six|seven|eight|nine|ten)\b|第.{1,4}章"
)


@dataclass(frozen=True)
class BookFile:
    """What every reader is given."""

    data: bytes
    name: str
    read_beside: Callable[[str], bytes]  # Reads a file by its path from this one's folder, or raises InputError.
    encoding: str = ""  # If the user named it.
    progress: Progress = SILENT
    held_open: ExitStack = field(default_factory=ExitStack)  # Closed once the pictures have been read.
    project: Project | None = None  # Set where the file is one chapter of several.


@dataclass(slots=True)
class Block:
    """A heading, a figure, a footnote (kind "note"), or one paragraph: text, list, table, formula or code."""

    kind: str
    html: str = ""  # Sanitised. A heading's words, a figure's caption, otherwise whole elements.
    origin: str = ""  # Where it ends in the author's file, in the terms of that file's reader.
    teaching: bool = True  # Exercises and references are kept for export, but get no pictures.
    key: str = ""  # Its id in the source.
    number: str = ""  # "4.2" for a heading, "Figure 4.2" for a figure, "1" for a note.
    # Headings
    level: int = 0
    concepts: list[str] | None = None  # Given by the source, so none are looked for.
    key_terms: list[str] | None = None  # Concepts wherever the section mentions them.
    # Figures
    picture: str = ""  # The name that `Manuscript.read_picture` takes.
    alt: str = ""
    author: str = ""
    licence: str = ""
    source: str = ""
    incidental: bool = False  # A picture outside any figure, in a format that marks figures.
    sha256: str = ""  # Set once the picture is stored.

    def as_json(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        values = {}
        for name, default in _BLOCK_DEFAULTS:
            value = getattr(self, name)
            if value != default:
                values[name] = value
        return values


_BLOCK_DEFAULTS = [(block_field.name, block_field.default) for block_field in fields(Block)]


class Levels(NamedTuple):
    """The deepest heading level that opens each part, or 0 where the book has no such part."""

    chapter: int
    section: int
    subsection: int

    def check(self) -> "Levels":
        used = [level for level in self if level]
        is_ascending = used == sorted(set(used))
        is_in_range = all(1 <= level <= 6 for level in used)
        if not (self.section and is_ascending and is_in_range):
            raise InputError(
                "Choose a heading level from 1 to 6 for sections. Chapters must be above it, and subsections below."
            )
        return self


def parse_levels(text: str) -> Levels:
    found = re.fullmatch(r"\W*([0-9])\W+([0-9])\W+([0-9])\W*", text)
    if not found:
        raise InputError(f"Levels are three numbers, such as 0,2,3, not “{text}”.")
    return Levels(int(found[1]), int(found[2]), int(found[3])).check()


def check_slug(slug: str) -> str:
    # The page /books/import/ would hide a book of that name.
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,80}", slug) or slug == "import":
        raise InputError(f"“{slug}” cannot be a book's short name. Use up to 80 letters, digits and hyphens.")
    return slug


@dataclass
class Manuscript:
    title: str
    blocks: list[Block]
    format: str
    read_picture: Callable[[str], bytes]  # Raises InputError, with the reason.
    levels: Levels | None = None  # Set where the format itself says what a section is.
    slug: str = ""
    subject: str = ""
    authors: str = ""
    licence: str = ""
    language: str = ""
    original: bytes = b""  # Kept for the formats that pictures can be inserted into.
    encoding: str = ""  # Of `original`, if the user named it.
    source_url: str = ""  # Where the book is published, for its credit.
    # Pictures that an export of ours had added, each with the number of blocks before it.
    returned: list[tuple[int, Block]] = field(default_factory=list)
    lost: Omissions = field(default_factory=Omissions)  # `open_books` adds a line on each kind to `notes`.
    notes: list[str] = field(default_factory=list)  # Lines of the import report.
