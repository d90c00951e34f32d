"""Entries that hold a thumbnail from the web. They keep it, so that decisions on them hold when the full size comes."""

from collections.abc import Collection

from django.db.models import QuerySet

from retrieval.models.images import Entry, Image
from retrieval.models.web import WebPicture


def awaiting_full_size(entries: Collection[Entry]) -> QuerySet[WebPicture]:
    """The marks of those that are still only a thumbnail."""
    return WebPicture.objects.filter(entry__in=[entry.pk for entry in entries], full_size=None)


def awaited_widths(entries: Collection[Entry]) -> dict[int, int]:
    """By entry id, the width in pixels of a full size that is still to come, where the source has named one."""
    awaited = awaiting_full_size(entries).filter(full_width__gt=0)
    return dict(awaited.values_list("entry", "full_width"))


def full_sizes(entries: Collection[Entry]) -> dict[int, Image]:
    """By entry id, the full size of each thumbnail that has one."""
    marks = WebPicture.objects.filter(entry__in=[entry.pk for entry in entries]).select_related("full_size")
    return {mark.entry_id: mark.full_size for mark in marks if mark.full_size}


def choosable(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    """Those that Enrich may choose: neither blocked, nor marked by their source as mature or restricted."""
    restricted_groups = WebPicture.objects.exclude(restriction="").values("entry__image__group")
    return entries.filter(image__blocked=False).exclude(image__group__in=restricted_groups)
