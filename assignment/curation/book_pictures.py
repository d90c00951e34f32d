"""Where a book has each picture, so that no section suggests what another has."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple, TypedDict

from assignment.curation import log
from assignment.models.curation import Curation
from enrich_site.batches import batches
from retrieval.bank.thumbnails import choosable
from retrieval.models.books import Figure
from retrieval.models.images import Entry

ENTRIES_PER_QUERY = 10_000


class SolvedWith(TypedDict):
    """What a section's stored suggestions rest on, besides its scores."""

    version: int  # stands for its decisions
    concepts: list[str]  # as its subsections list them
    least_chance: float | None  # the curation's
    fitting: list[int]  # the entries that its scores allow
    free: list[int]  # those of them that the bank and the other sections left to it
    chosen: list[int]  # those of them that it took
    picks: list[tuple[int, str]]  # for each of these, its subsection's position and its picture


class _Pictured(NamedTuple):
    image: str
    group: str  # shared by all sizes of the picture


class BookPictures:
    """The pictures that a book has, has accepted or suggests. It is read once, and serves all sections.

    Sections are named by the id of their `Section`.
    """

    def __init__(self, curation: Curation) -> None:
        self.curation = curation
        curated_sections = curation.sections.defer("scores", "learned").select_related("section")
        curated_sections = curated_sections.order_by("section__position")
        self.sections = {curated.section_id: curated for curated in curated_sections}

        self._sections_suggesting: dict[str, set[int]] = defaultdict(set)
        for curated in self.sections.values():
            for image in curated.suggested:
                self._sections_suggesting[image].add(curated.section_id)

        self._sections_showing: dict[str, set[int]] = defaultdict(set)
        kept = log.standing(curation).filter(state__in=log.IN_THE_BOOK)
        figures = Figure.objects.filter(subsection__section__book=curation.book_id)
        for rows in (kept, figures):
            for section_id, group in rows.values_list("subsection__section", "entry__image__group"):
                self._sections_showing[group].add(section_id)

        # The book's collection also has the pictures of its exercises, which are no `Figure`.
        own_entries = Entry.objects.filter(collection=curation.book.collection_id)
        self._own_groups = set(own_entries.values_list("image__group", flat=True))
        self._entries: dict[int, _Pictured | None] = {}  # none for what is blocked, restricted or deleted

    def any_fits(self) -> bool:
        """Whether some picture has a chance high enough for a suggestion, free or not."""
        return any(curated.solved_with and curated.solved_with["fitting"] for curated in self.sections.values())

    def is_shown_elsewhere(self, group: str, section_id: int) -> bool:
        return bool(self._sections_showing[group] - {section_id})

    def unused(self, entry_ids: Collection[int], section_id: int) -> dict[int, str]:
        """The entries that are not deleted, blocked, the book's own or shown in another section, with their groups."""
        self.load_entries(entry_ids)
        groups = {}
        for entry_id in entry_ids:
            pictured = self._entries[entry_id]
            if pictured is None or pictured.group in self._own_groups:
                continue
            if not self.is_shown_elsewhere(pictured.group, section_id):
                groups[entry_id] = pictured.group
        return groups

    def free(self, entry_ids: Collection[int], section_id: int) -> list[int]:
        """The unused entries whose pictures no other section suggests, in the order of their ids."""
        curated = self.sections[section_id]
        withheld = set(curated.withheld) - set(curated.suggested)
        free = []
        for entry_id in sorted(self.unused(entry_ids, section_id)):
            pictured = self._entries[entry_id]
            if pictured is None or pictured.image in withheld:
                continue
            if self._sections_suggesting[pictured.image] <= {section_id}:
                free.append(entry_id)
        return free

    def suggestions_hold(self, section_id: int, concepts: list[str]) -> bool:
        """Whether the section is as it was solved, still has the pictures it chose, and has no new ones to choose."""
        curated = self.sections[section_id]
        stored: SolvedWith | None = curated.solved_with
        if stored is None or "picks" not in stored:  # Versions before 0.3 stored none.
            return False
        if stored["version"] != curated.version or stored["concepts"] != concepts:
            return False
        if stored["least_chance"] != self.curation.least_chance:
            return False
        free = set(self.free(stored["fitting"], section_id))
        return free.issuperset(stored["chosen"]) and free.issubset(stored["free"])

    def set_suggested(self, section_id: int, images: Collection[str]) -> None:
        """Reserve these pictures for the section, in place of those it had. Nothing is saved."""
        curated = self.sections[section_id]
        for image in curated.suggested:
            self._sections_suggesting[image].discard(section_id)
        curated.suggested = sorted(images)
        for image in images:
            self._sections_suggesting[image].add(section_id)

    def release(self, images: Collection[str]) -> None:
        """Take these pictures from the sections that suggest them, which must then be solved again."""
        for image in images:
            for section_id in list(self._sections_suggesting[image]):
                curated = self.sections[section_id]
                self.set_suggested(section_id, set(curated.suggested) - {image})
                curated.solved_with = None

    def load_entries(self, entry_ids: Collection[int]) -> None:
        """Look up those that are not known yet. Asking for many at once saves queries."""
        unknown = [entry_id for entry_id in entry_ids if entry_id not in self._entries]
        self._entries.update(dict.fromkeys(unknown))
        for batch in batches(unknown, ENTRIES_PER_QUERY):
            entries = choosable(Entry.objects.filter(pk__in=batch))
            for entry_id, image, group in entries.values_list("pk", "image", "image__group"):
                self._entries[entry_id] = _Pictured(image, group)
