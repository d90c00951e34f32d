"""What a document shows, in the terms in which two documents are compared."""

import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote


class Shown(NamedTuple):
    """A run of text, a formula's characters, or a picture's file name."""

    text: str
    place: str = ""
    alt: str = ""  # A picture's. That of a formula's picture is its TeX.


@dataclass
class Contents:
    """Each list is in reading order."""

    runs: list[Shown] = field(default_factory=list)
    formulas: list[Shown] = field(default_factory=list)
    pictures: list[Shown] = field(default_factory=list)
    tex: list[str] = field(default_factory=list)  # Of the formulas that say how they were typed.

    def extend(self, other: "Contents") -> None:
        self.runs += other.runs
        self.formulas += other.formulas
        self.pictures += other.pictures
        self.tex += other.tex


def picture_name(address: str) -> str:
    """The file's name without its folder. An embedded picture has none."""
    if address.startswith("data:"):
        return ""
    path = address.strip().partition("?")[0]
    return posixpath.basename(unquote(path).replace("\\", "/"))
