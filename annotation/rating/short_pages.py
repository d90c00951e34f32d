"""The two pages of a task in the short protocol: the different pictures, and then the different sets.

The sets would show how many systems chose a picture, so they come only once the pictures' answers are final.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext

from annotation.models.items import ItemPicture, Passage
from annotation.rating.short_protocol import NO_REPEATS, PictureSet, Placed, Repeat, SectionPlan, Turn, plan_section
from annotation.tasks.fields import FieldValues, FormData, QuestionField
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import SEPARATOR, Question
from enrich_site.errors import InputError


@dataclass
class ShortSection:
    """A section's plan, with the rows of the pictures that it speaks of."""

    plan: SectionPlan
    pictures_of: dict[str, list[ItemPicture]]  # by system, in reading order

    @classmethod
    def of(
        cls, passage: Passage, pictures_of: dict[str, list[ItemPicture]], questions: list[Question], turn: Turn
    ) -> "ShortSection":
        numbers = {subsection["key"]: index for index, subsection in enumerate(passage.subsections)}
        placed = {}
        for system, pictures in pictures_of.items():
            placed[system] = [Placed(numbers.get(each.subsection, 0), each.image_id or "") for each in pictures]
        return cls(plan_section(placed, questions, turn), pictures_of)

    @property
    def card_pictures(self) -> list[ItemPicture]:
        """For each card, one of the rows that it stands for."""
        by_card: dict[int, ItemPicture] = {}
        for picture_set in self.plan.sets:
            pictures = self.pictures_of[picture_set.systems[0]]
            by_card.update(zip(picture_set.cards, pictures, strict=True))
        return [by_card[card] for card in sorted(by_card)]


@dataclass(kw_only=True)
class ShortPage(TaskPage):
    noun = "part"

    section: ShortSection


class PicturesPage(ShortPage):
    template = "annotation/kinds/rating/page.html"

    def own_fields(self) -> list[QuestionField]:
        return [asked.in_first_pass() for asked in self.section.plan.picture_fields]

    def answer_patterns(self, values: FieldValues) -> list[str]:
        """One for each picture, from its last card: an earlier one asks less, which would break any run."""
        patterns = super().answer_patterns(values)
        by_image = {card.image: pattern for card, pattern in zip(self.section.plan.cards, patterns, strict=True)}
        return list(by_image.values())


@dataclass(frozen=True)
class Tile:
    """A picture as its set shows it."""

    number: int  # in the set, from 1
    card_number: int  # among the page's pictures, from 1
    subsection_title: str
    offers: list[Repeat]


@dataclass(frozen=True)
class ShownSet:
    tiles: list[Tile]
    repeats_name: str  # of the field that takes the taps; empty if nothing can repeat
    other_names: list[str]


class SetsPage(ShortPage):
    template = "annotation/kinds/rating/sets.html"

    def own_fields(self) -> list[QuestionField]:
        return self.section.plan.set_fields

    @cached_property
    def shown_sets(self) -> list[ShownSet]:
        """The sets about which something is asked."""
        shown = []
        for picture_set in self.section.plan.sets:
            repeats_name = picture_set.repeats.name if picture_set.repeats else ""
            other_names = [asked.name for asked in picture_set.fields]
            if repeats_name or other_names:
                shown.append(ShownSet(self._tiles(picture_set), repeats_name, other_names))
        return shown

    def described_sets(self) -> list[dict[str, Any]]:
        """For the API: each set's pictures, as indexes into the page's, and the names of its questions."""
        described = []
        for shown in self.shown_sets:
            names = [name for name in [shown.repeats_name, *shown.other_names] if name]
            described.append({"pictures": [tile.card_number - 1 for tile in shown.tiles], "questions": names})
        return described

    def _tiles(self, picture_set: PictureSet) -> list[Tile]:
        titles = {subsection["key"]: subsection["title"] for subsection in self.passage.subsections}
        tiles = []
        for index, card in enumerate(picture_set.cards):
            title = titles.get(self.item_pictures[card].subsection) or self.passage.title
            offers = [offer for offer in picture_set.offers if offer.picture == index]
            tiles.append(Tile(index + 1, card + 1, title, offers))
        return tiles

    @cached_property
    def _repeat_names(self) -> list[str]:
        return [each.repeats.name for each in self.section.plan.sets if each.repeats]

    def read(self, posted: FormData) -> FieldValues:
        values = super().read(posted)
        for name in self._repeat_names:
            tapped = values.get(name, "").split(SEPARATOR)
            if NO_REPEATS in tapped and len(tapped) > 1:
                raise InputError(gettext("A set cannot have both a picture that repeats and none that does."))
        return values

    def merge_field(self, name: str, old: list[str], new: list[str], touched: set[str]) -> list[str]:
        """Between a tap and “No picture repeats”, the later one stands."""
        merged = super().merge_field(name, old, new, touched)
        if name not in self._repeat_names or NO_REPEATS not in merged:
            return merged
        if NO_REPEATS in touched:
            return [NO_REPEATS]
        return [value for value in merged if value != NO_REPEATS] or merged

    def answer_patterns(self, values: FieldValues) -> list[str]:
        """None: that nothing repeats in any set is an ordinary answer."""
        return []
