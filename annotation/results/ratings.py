"""The answers that count, of one or more campaigns, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from django.db.models import Count

from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.models.items import Exhibit, Item
from annotation.models.participants import Participant
from annotation.results.wording import system_label
from annotation.stats.pages import Codes


class Section(NamedTuple):
    book: str
    key: str
    subject: str


class Rater(NamedTuple):
    pseudonym: str
    group: str
    flagged: bool


PAGE_COLUMNS = ("id", "item", "system", "section", "rater", "participant", "position", "repeated", "whole_paragraph")
ANSWER_COLUMNS = ("page", "exhibit", "label")


@dataclass(frozen=True)
class Ratings:
    """Columns hold indexes into these lists and into the pages, except the ids `id`, `item` and `exhibit`.

    Pooled campaigns share a `rater`, who is a person, but never a `participant`.
    """

    systems: list[str]
    sections: list[Section]
    participants: list[Rater]
    labels: list[tuple[str, str]]  # (question, value)
    pages: dict[str, Codes]
    answers: dict[str, Codes]  # `exhibit` is 0 in an answer about the whole page
    pictures: dict[tuple[int, int], int]  # how many a (section, system) shows, if it took part


def load_ratings(campaigns: Sequence[Campaign], questions: Sequence[str]) -> Ratings:
    names, systems = _systems(campaigns)
    sections, labels = _numbering(), _numbering()

    # Read from the leaves up: whatever is submitted meanwhile is left out whole.
    given = Answer.objects.filter(campaign__in=campaigns, question__in=questions).order_by("campaign", "pk")
    answers = _columns(
        ANSWER_COLUMNS,
        (
            (page, exhibit or 0, labels[question, value])
            for page, exhibit, question, value in given.values_list("page", "exhibit", "question", "value").iterator()
        ),
    )
    counted = Page.objects.filter(campaign__in=campaigns, task__holds_place=True).order_by("pk")
    page_rows = list(
        counted.values_list(
            "pk", "task__item", "system", "task__participant", "position", "repeated", "whole_paragraph"
        )
    )
    exhibits = Exhibit.objects.filter(item__campaign__in=campaigns).exclude(system="")
    shown = {(item, system): n for item, system, n in exhibits.values_list("item", "system").annotate(Count("pk"))}

    items = Item.objects.filter(campaign__in=campaigns).order_by("campaign", "position")
    entrants = {campaign.pk: campaign.system_names for campaign in campaigns}
    section_of, subjects, pictures = {}, {}, dict[tuple[int, int], int]()
    columns = ("pk", "campaign", "passage__book", "passage__key", "passage__subject")
    for item, campaign, book, key, subject in items.values_list(*columns):
        section_of[item], subjects[book] = sections[book, key], subject
        pictures |= {(section_of[item], systems[name]): shown.get((item, name), 0) for name in entrants[campaign]}
    participants, people, codes_of = list[Rater](), dict[str, int](), {}
    listed = Participant.objects.filter(campaign__in=campaigns).order_by("pk")
    for pk, pseudonym, external_id, group, flags in listed.values_list(
        "pk", "pseudonym", "external_id", "group", "flags"
    ):
        person = people.setdefault(external_id.casefold() or pseudonym, len(participants))
        codes_of[pk] = person, len(participants)
        participants.append(Rater(pseudonym, group, bool(flags)))
    pages = _columns(
        PAGE_COLUMNS,
        (
            (pk, item, systems[system], section_of[item], *codes_of[participant], *marks)
            for pk, item, system, participant, *marks in page_rows
        ),
    )

    counts = np.isin(answers["page"], pages["id"])
    answers = {name: column[counts] for name, column in answers.items()}
    answers["page"] = np.searchsorted(pages["id"], answers["page"])
    described = [Section(book, key, subjects[book]) for book, key in sections]
    return Ratings(names, described, participants, list(labels), pages, answers, pictures)


def _systems(campaigns: Sequence[Campaign]) -> tuple[list[str], dict[str, int]]:
    """The names, and a code for each spelling: a run's "Gold" and an imported "gold" are one. Pairs have ""."""
    spellings = [name for campaign in campaigns for name in campaign.system_names] or [""]
    first: dict[str, str] = {}
    for name in spellings:
        first.setdefault(system_label(name), name)
    return list(first.values()), {name: list(first).index(system_label(name)) for name in spellings}


def _numbering() -> defaultdict[tuple[str, str], int]:
    """Gives each new key the next number."""
    return defaultdict(count().__next__)


def _columns(names: Sequence[str], rows: Iterable[tuple[int, ...]]) -> dict[str, Codes]:
    table = np.fromiter(chain.from_iterable(rows), np.intp).reshape(-1, len(names))
    return dict(zip(names, table.T.copy(), strict=True))
