"""Preparing a draft's items: a copy of all that its raters will see."""

from annotation.campaigns.item_storage import store_items
from annotation.models.campaigns import Campaign
from annotation.models.systems import links_of
from annotation.tasks.design import Design
from annotation.tasks.items import PlannedItems, copies_of
from annotation.tasks.kind import kind_of
from enrich_site.progress import Progress
from enrich_site.versions import digest

# The items follow from these fields, so they are prepared again when one changes.
ITEM_SETTINGS = ("design", "seed", "show_guess")


def item_settings(campaign: Campaign) -> list[object]:
    return [getattr(campaign, field) for field in ITEM_SETTINGS]


def design_version(campaign: Campaign) -> str:
    """A short text that changes whenever the `ITEM_SETTINGS` do."""
    return digest(item_settings(campaign))


def prepare(draft: Campaign, original_id: int | None, progress: Progress) -> None:
    """Store the items that follow from the draft's design or, for a copy, those of its original."""
    original = Campaign.objects.filter(pk=original_id, items_ready=True).first() if original_id else None
    # Either of the two may have been redesigned since the copy was asked for.
    if original and item_settings(original) == item_settings(draft):
        planned = PlannedItems(copies_of(original.items.all()), original.systems, links_of(original))
    else:
        planned = kind_of(draft).plan_items(draft, Design(**draft.design), progress)
    store_items(draft, planned, progress)
