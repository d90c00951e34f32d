"""How a reader says what it left out, on purpose or because it could not read it."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from retrieval.readers.markup import Element

PLACES_NAMED = 5
# What the check of an import finds. Nobody chose to leave these out, so more of their places are named.
UNREAD_TEXT = "text that Enrich could not read"
UNREAD_FORMULA = "formula that Enrich could not read"
UNREAD_PICTURE = "picture that Enrich could not read"
UNREAD = (UNREAD_TEXT, UNREAD_FORMULA, UNREAD_PICTURE)
UNREAD_PLACES_NAMED = 200


@dataclass
class Omission:
    what: str
    place: str
    content: "Element | str"
    pictures: int
    formulas: int


class Omissions(Counter[str]):
    """Counts what was left out by its kind, and keeps each one's place and content in `entries`."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Omission] = []

    def add(
        self, what: str, place: str = "", content: "Element | str" = "", *, pictures: int = 0, formulas: int = 0
    ) -> None:
        """Note one thing that is left out.

        `what` is its kind, in the singular: "note for teachers". `place` is where an author finds it: "line 12".
        `content` is its element or its text, so that the check of the import does not report it again. The pictures
        and formulas in an element are counted from it; give `pictures` and `formulas` only where there is none.
        """
        self[what] += 1
        self.entries.append(Omission(what, place, deepcopy(content), pictures, formulas))

    def add_chapter(self, name: str, chapter: "Omissions") -> None:
        """Take over what was left out of the chapter file called `name`."""
        self.update(chapter)
        for entry in chapter.entries:
            place = f"{name}, {entry.place}" if entry.place else name
            self.entries.append(replace(entry, place=place))

    def describe(self) -> list[str]:
        """One line of the import report for each kind."""
        places: dict[str, list[str]] = {what: [] for what in self}
        for entry in self.entries:
            if entry.place:
                places[entry.what].append(entry.place)
        lines = []
        for what in sorted(self, key=lambda what: (what not in UNREAD, what)):
            most = UNREAD_PLACES_NAMED if what in UNREAD else PLACES_NAMED
            where = f" ({shortened(places[what], most)})" if places[what] else ""
            lines.append(f"Not kept: {self[what]:,} × {what}{where}.")
        return lines


def shortened(names: list[str], most: int = PLACES_NAMED) -> str:
    """The first few different names, and how many more there are."""
    different = list(dict.fromkeys(names))
    listed = "; ".join(name[:200] for name in different[:most])
    if len(different) > most:
        return f"{listed}; and {len(different) - most:,} more"
    return listed
