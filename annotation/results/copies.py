"""Pages that two pooled imports both hold. Each counts once."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from annotation.models.answers import Page
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.stats.pages import Codes


def share_item_pictures(imports: Sequence[Campaign], item_pictures: Codes) -> Codes:
    """These item_picture ids, with one id for a picture that several imports show in the same place."""
    first: dict[tuple[object, ...], int] = {}
    shared = {}
    rows = ItemPicture.objects.filter(item__campaign__in=imports).order_by("pk")
    for pk, *place in rows.values_list("pk", "item__passage__key", "system", "subsection", "position", "name"):
        shared[pk] = first.setdefault(tuple(place), pk)
    return np.array([shared.get(pk, pk) for pk in item_pictures.tolist()], np.intp)


def find_copies(imports: Sequence[Campaign], answers: dict[str, Codes]) -> tuple[set[int], set[int]]:
    """The ids of the pages that must not count, and of those that count for all their copies.

    `answers` holds page ids and shared item_pictures. A page whose rater is excluded in any import counts in none.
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
    for page, item_picture, label in zip(
        *(answers[name].tolist() for name in ("page", "item_picture", "label")), strict=True
    ):
        given[page].add((item_picture, label))

    pages = Page.objects.filter(campaign__in=imports).values_list(
        "pk",
        "campaign",
        "system",
        "started_at",
        "submitted_at",
        "task__holds_place",
        "task__item__passage__key",
        "task__participant__pseudonym",
        "task__participant__group",
        "task__participant__pages_done",
        named=True,
    )
    # The best copy knows its rater's group, and comes from the fuller file.
    best_first = sorted(
        pages, key=lambda page: (not page.task__participant__group, -page.task__participant__pages_done, page.pk)
    )
    seen = Counter[Hashable]()
    copies = defaultdict[Hashable, dict[int, bool]](dict)
    for page in best_first:
        # Times tell a page under any file name. Without them, two raters may well answer alike.
        origin = (page.started_at, page.submitted_at) if page.submitted_at else page.task__participant__pseudonym
        content = (page.task__item__passage__key, page.system, origin, frozenset(given[page.pk]))
        # Pages that are alike within one campaign all count there, so they pair off one by one.
        seen[page.campaign, content] += 1
        copies[content, seen[page.campaign, content]][page.pk] = page.task__holds_place
    return list(copies.values())
