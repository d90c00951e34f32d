"""The plain book that every reader returns: blocks in reading order, under headings."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from enrich_site.errors import InputError

LONGEST_TITLE = 300
MAX_CONCEPTS = 200  # in one subsection
IN_FILE = "\\"  # Parts a chapter file's name from an origin in it. No name in a source has this sign.
CHAPTER = re.compile(
    r"(?i)(?:chapter|part|unit|book|lesson|kapitel|chapitre|cap[ií]t[uo]lo|hoofdstuk|глава)\s+"
    r"(?:\d+|[ivxlc]+|one|two|three|four|five|six|seven|eight|nine|ten)\b|第.{1,4}章"
)


@dataclass(slots=True)
class Block:
    """A heading, a figure, or one paragraph: text, list, table, formula or code."""

    kind: str
    html: str = ""  # Sanitised. A heading's words, a figure's caption, otherwise whole elements.
    origin: str = ""  # Where it ends in the author's file, in the terms of that file's reader.
    teaching: bool = True  # Exercises and references are kept for export, but get no pictures.
    key: str = ""  # Its id in the source.
    number: str = ""  # "4.2" for a heading, "Figure 4.2" for a figure.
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
        return {name: value for name, usual in _USUAL if (value := getattr(self, name)) != usual}


_USUAL = [(each.name, each.default) for each in fields(Block)]


class Levels(NamedTuple):
    """The deepest heading level that opens each part, or 0 where the book has no such part."""

    chapter: int
    section: int
    subsection: int

    def check(self) -> "Levels":
        used = [level for level in self if level]
        if not self.section or used != sorted(set(used)) or not 0 < min(used) <= max(used) <= 6:
            raise InputError(
                "Choose a heading level from 1 to 6 for sections. Chapters must be above it, and subsections below."
            )
        return self


def parse_levels(text: str) -> Levels:
    if not (found := re.fullmatch(r"\W*([0-9])\W+([0-9])\W+([0-9])\W*", text)):
        raise InputError(f"Levels are three numbers, such as 0,2,3, not “{text}”.")
    return Levels(*map(int, found.groups())).check()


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
    notes: list[str] = field(default_factory=list)  # What could not be read.
