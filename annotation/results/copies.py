"""Answers that pooled campaigns both hold. Between imports each counts once; beside its original, it is refused."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np
from django.db.models import F

from annotation.models.answers import Page
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.participants import Participant
from annotation.stats.pages import Codes
from enrich_site.errors import InputError


def refuse_own_exports(campaigns: Sequence[Campaign]) -> None:
    """Raise `InputError` if an import holds answers that were given in another of these campaigns."""
    imports = [campaign for campaign in campaigns if campaign.imported]
    originals = [campaign for campaign in campaigns if not campaign.imported]
    if not (imports and originals):
        return
    marks_of = {campaign.pk: _marks_of_work(campaign) for campaign in campaigns}
    for imported, original in product(imports, originals):
        if marks_of[imported.pk] & marks_of[original.pk]:
            raise InputError(
                f"“{imported.name}” holds answers that were exported from “{original.name}”. "
                f"Pooled, they would count twice. Use “{original.name}” without it."
            )


def _marks_of_work(campaign: Campaign) -> set[Hashable]:
    """What an export keeps: each rater's random pseudonym and, in case those were replaced, each page's times."""
    marks: set[Hashable] = set(Participant.objects.filter(campaign=campaign).values_list("pseudonym", flat=True))
    pages = campaign.pages.values_list("task__item__passage__book", "system", "started_at", "submitted_at")
    for book, system, started, submitted in pages.iterator():
        if started and submitted:
            marks.add((book, system, started.replace(microsecond=0), submitted.replace(microsecond=0)))
    return marks


def share_picture_ids(imports: Sequence[Campaign], picture_ids: Codes) -> Codes:
    """These ids of `ItemPicture`s, with one id for a picture that several imports show in the same place."""
    first_in_place: dict[tuple[object, ...], int] = {}
    shared_id = {}
    pictures = ItemPicture.objects.filter(item__campaign__in=imports).order_by("pk")
    for pk, *place in pictures.values_list("pk", "item__passage__key", "system", "subsection", "position", "name"):
        shared_id[pk] = first_in_place.setdefault(tuple(place), pk)
    return np.array([shared_id.get(pk, pk) for pk in picture_ids.tolist()], np.intp)


def find_copies(imports: Sequence[Campaign], answers: dict[str, Codes]) -> tuple[set[int], set[int]]:
    """The ids of the pages that must not count, and of those that count for all their copies.

    `answers` holds page ids and shared picture ids. A page whose rater is excluded in any import counts in none.
    """
    dropped: set[int] = set()
    standing_in = set()
    for copies in _same_pages(imports, answers):
        if len(copies) == 1:
            continue
        dropped.update(copies)
        if all(copies.values()):
            best = next(iter(copies))
            dropped.remove(best)
            standing_in.add(best)
    return dropped, standing_in


def _same_pages(imports: Sequence[Campaign], answers: dict[str, Codes]) -> list[dict[int, bool]]:
    """For each rated page, the ids of its copies, the best first, and whether each counts in its own campaign."""
    given = defaultdict(set)
    columns = [answers[name].tolist() for name in ("page", "item_picture", "label")]
    for page_id, picture_id, label in zip(*columns, strict=True):
        given[page_id].add((picture_id, label))

    pages = Page.objects.filter(campaign__in=imports).annotate(
        holds_place=F("task__holds_place"),
        section=F("task__item__passage__key"),
        pseudonym=F("task__participant__pseudonym"),
        group=F("task__participant__group"),
        pages_done=F("task__participant__pages_done"),
    )
    # The best copy knows its rater's group, and comes from the fuller file.
    best_first = sorted(pages, key=lambda page: (not page.group, -page.pages_done, page.pk))
    seen: Counter[Hashable] = Counter()
    copies: dict[Hashable, dict[int, bool]] = defaultdict(dict)
    for page in best_first:
        # Times tell a page under any file name. Without them, two raters may well answer alike.
        origin = (page.started_at, page.submitted_at) if page.submitted_at else page.pseudonym
        content = (page.section, page.system, origin, frozenset(given[page.pk]))
        # Pages that are alike within one campaign all count there, so they pair off one by one.
        seen[page.campaign_id, content] += 1
        copies[content, seen[page.campaign_id, content]][page.pk] = page.holds_place
    return list(copies.values())
