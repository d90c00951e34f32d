"""The answers that count, of one or more campaigns, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count

from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture
from annotation.models.participants import Participant
from annotation.results.copies import find_copies, share_item_pictures
from annotation.results.systems import match_systems
from annotation.stats.pages import Codes


class Section(NamedTuple):
    book: str
    key: str
    subject: str


class Rater(NamedTuple):
    pseudonym: str
    group: str
    flags: list[str]
    campaign: int
    route: str  # how they came: a value of `Campaign.Recruitment`, or "import"

    @property
    def flagged(self) -> bool:
        return bool(self.flags)


PAGE_COLUMNS = ("id", "item", "system", "section", "rater", "participant", "position", "repeated", "whole_paragraph")
ANSWER_COLUMNS = ("page", "item_picture", "label")


@dataclass(frozen=True)
class Ratings:
    """Columns hold indexes into these lists and into the pages, except the ids `id`, `item` and `item_picture`.

    Pooled campaigns share a `rater`, who is a person, but never a `participant`.
    """

    systems: list[str]
    kinds: list[str]  # of the systems
    own_systems: dict[str, str]  # from the first campaign's names to those here
    sections: list[Section]
    section_of: dict[int, int]  # by an item's id
    participants: list[Rater]
    labels: list[tuple[str, str]]  # (question, value)
    pages: dict[str, Codes]
    answers: dict[str, Codes]  # `item_picture` is 0 in an answer about the whole page
    pictures: dict[tuple[int, int], int]  # how many a (section, system) shows, if it took part
    copied: set[int]  # ids of the pages that count here, and that another pooled import holds too


def load_ratings(campaigns: Sequence[Campaign], questions: Sequence[str], subjects: Mapping[str, str]) -> Ratings:
    """`subjects` are those that books have now, for sections that were frozen without one."""
    labels = _numbering()
    # Read from the leaves up: whatever is submitted meanwhile is left out whole.
    given = Answer.objects.filter(campaign__in=campaigns, question__in=questions).order_by("campaign", "pk")
    answers = _columns(
        ANSWER_COLUMNS,
        (
            (page, item_picture or 0, labels[question, value])
            for page, item_picture, question, value in given.values_list(
                "page", "item_picture", "question", "value"
            ).iterator()
        ),
    )
    counted = Page.objects.filter(campaign__in=campaigns, task__holds_place=True).order_by("pk")
    page_rows = list(
        counted.values_list(
            "pk", "task__item", "campaign", "system", "task__participant", "position", "repeated", "whole_paragraph"
        )
    )
    imports = [campaign for campaign in campaigns if campaign.imported]
    copied: set[int] = set()
    if len(imports) > 1:
        answers["item_picture"] = share_item_pictures(imports, answers["item_picture"])
        dropped, copied = find_copies(imports, answers)
        page_rows = [row for row in page_rows if row[0] not in dropped]
    item_pictures = ItemPicture.objects.filter(item__campaign__in=campaigns).exclude(system="")
    shown = {(item, system): n for item, system, n in item_pictures.values_list("item", "system").annotate(Count("pk"))}

    items = _items(campaigns, subjects)
    sections, offered = _numbering(), defaultdict(set)
    for _, campaign, section in items:
        offered[campaign].add(section[:2])
    section_of = {item: sections[section] for item, _, section in items}
    systems = match_systems(campaigns, offered)
    entrants = {campaign.pk: campaign.system_names for campaign in campaigns}
    pictures = {
        (section_of[item], systems.codes[campaign, name]): shown.get((item, name), 0)
        for item, campaign, _ in items
        for name in entrants[campaign]
    }

    participants, people, codes_of = list[Rater](), dict[str, int](), {}
    imported = {campaign.pk for campaign in imports}
    listed = Participant.objects.filter(campaign__in=campaigns).order_by("pk")
    for pk, pseudonym, external_id, session_id, group, flags, campaign in listed.values_list(
        "pk", "pseudonym", "external_id", "session_id", "group", "flags", "campaign"
    ):
        person = people.setdefault(external_id.casefold() or pseudonym, len(participants))
        codes_of[pk] = person, len(participants)
        route = "import" if campaign in imported else _route(external_id, session_id)
        participants.append(Rater(pseudonym, group, flags, campaign, route))
    pages = _columns(
        PAGE_COLUMNS,
        (
            (pk, item, systems.codes[campaign, system], section_of[item], *codes_of[participant], *marks)
            for pk, item, campaign, system, participant, *marks in page_rows
        ),
    )

    counts = np.isin(answers["page"], pages["id"])
    answers = {name: column[counts] for name, column in answers.items()}
    answers["page"] = np.searchsorted(pages["id"], answers["page"])
    own = {name: systems.names[systems.codes[campaigns[0].pk, name]] for name in campaigns[0].system_names}
    return Ratings(
        systems=systems.names,
        kinds=systems.kinds,
        own_systems=own,
        sections=list(sections),
        section_of=section_of,
        participants=participants,
        labels=list(labels),
        pages=pages,
        answers=answers,
        pictures=pictures,
        copied=copied,
    )


def _route(external_id: str, session_id: str) -> str:
    """Any campaign can invite people, so its own way of recruiting does not say how someone came."""
    if session_id:
        return Campaign.Recruitment.PROLIFIC.value
    if external_id:
        return Campaign.Recruitment.INVITATION.value
    return Campaign.Recruitment.LINK.value


def _items(campaigns: Sequence[Campaign], subjects: Mapping[str, str]) -> list[tuple[int, int, Section]]:
    """Each item's id, campaign and section."""
    rows = Item.objects.filter(campaign__in=campaigns).order_by("campaign", "position")
    items, known = [], dict[tuple[str, str], Section]()
    for item, campaign, book, key, subject in rows.values_list(
        "pk", "campaign", "passage__book", "passage__key", "passage__subject"
    ):
        section = Section(book, key, subject or subjects.get(book, ""))
        # A rated section stays one if its subject was renamed. In files of pairs, keys need not be unique.
        if campaigns[0].kind == Campaign.Kind.RATING:
            section = known.setdefault((book, key), section)
        items.append((item, campaign, section))
    return items


def _numbering() -> defaultdict[Any, int]:
    """Gives each new key the next number."""
    return defaultdict(count().__next__)


def _columns(names: Sequence[str], rows: Iterable[tuple[int, ...]]) -> dict[str, Codes]:
    table = np.fromiter(chain.from_iterable(rows), np.intp).reshape(-1, len(names))
    return dict(zip(names, table.T.copy(), strict=True))
