"""Everything that a campaign stored, as JSON Lines: one line per record, linked by ids."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Max, QuerySet

from annotation.models.answers import Ruling, Span
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.participants import Check, Task
from enrich_site.batches import batches
from enrich_site.tables import ROWS_PER_CHUNK

# Whoever knows one of these could act as a rater, or claim a rater's pay.
SECRETS = {"token", "code", "completion_code", "screen_out_code", "no_consent_code"}
# A draft was never submitted, and the rest only steers allocation and flags.
WORKING_STATE = {
    "draft",
    "draft_sequence",
    "draft_changes",
    "idle_after",
    "next_position",
    "last_pattern",
    "pattern_streak",
    "revision",
}
IDENTIFYING = {"external_id", "session_id", "researcher"}
# Where the data dictionary's word for a type or a field is not the code's.
PUBLISHED_NAMES = {"itempicture": "exhibit", "item_picture": "exhibit"}


def record_lines(campaign: Campaign, platform_ids: bool) -> Iterator[str]:
    withheld = SECRETS | WORKING_STATE
    if not platform_ids:
        withheld |= IDENTIFYING
    parents_first: list[QuerySet[Any]] = [
        Campaign.objects.filter(pk=campaign.pk),
        campaign.consents.all(),
        campaign.passages.all(),
        campaign.items.all(),
        ItemPicture.objects.filter(item__campaign=campaign),
        campaign.participants.all(),
        Check.objects.filter(participant__campaign=campaign),
        Task.objects.filter(participant__campaign=campaign),
        campaign.pages.all(),
        campaign.answers.all(),
        Span.objects.filter(answer__campaign=campaign),
        Ruling.objects.filter(item__campaign=campaign),
    ]
    # Raters work on meanwhile. Stopping at today's last ids leaves no record without its parent.
    last_ids = {}
    for rows in reversed(parents_first):
        last_ids[rows.model] = rows.model.objects.aggregate(last=Max("pk", default=0))["last"]
    for rows in parents_first:
        yield from _lines_of(rows.filter(pk__lte=last_ids[rows.model]), withheld)


def _lines_of(rows: QuerySet[Any], withheld: set[str]) -> Iterator[str]:
    """The records of one type, in chunks of lines."""
    model = rows.model._meta
    record_type = _published_name(model.model_name or "")
    fields = [field.name for field in model.fields if field.name not in withheld]
    keys = [_published_name(field) for field in fields]
    encoder = json.JSONEncoder(ensure_ascii=False, default=_as_text)
    for chunk in batches(rows.order_by("pk").values_list(*fields).iterator(), ROWS_PER_CHUNK):
        lines = []
        for values in chunk:
            record = {"type": record_type}
            record.update(zip(keys, values, strict=True))
            lines.append(encoder.encode(record) + "\n")
        yield "".join(lines)


def _published_name(name: str) -> str:
    return PUBLISHED_NAMES.get(name, name)


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
