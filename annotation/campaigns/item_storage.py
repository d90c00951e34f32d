"""Storing and removing a draft's items. Once it is launched, nothing writes these rows again.

Each transaction is short, so that the raters of other campaigns do not wait.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import models, transaction
from django.db.models import F, QuerySet

from annotation.campaigns.text_language import text_language
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture, Passage
from annotation.models.systems import set_links
from annotation.tasks.items import NewItem, NewPassage, PlannedItems
from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import Progress

ROWS_PER_TRANSACTION = 2000

Row = TypeVar("Row", bound=models.Model)


def store_items(campaign: Campaign, planned: PlannedItems, progress: Progress) -> None:
    """Replace the items of a draft that is not ready, and mark it ready."""
    remove_items(campaign)
    items = planned.items
    passages = sorted({item.passage for item in items}, key=lambda passage: passage.reading_order)
    picture_count = sum(len(item.pictures) for item in items)
    progress.start("Storing items", len(passages) + len(items) + picture_count)

    passage_ids = _insert(campaign, Passage, _passage_rows(campaign, passages), progress)
    id_of_passage = dict(zip(passages, passage_ids, strict=True))
    item_ids = _insert(campaign, Item, _item_rows(campaign, items, id_of_passage), progress)
    _insert(campaign, ItemPicture, _picture_rows(items, item_ids), progress)

    campaign.text_language = text_language(passages)
    with _holding_draft(campaign):
        campaign.items_ready = True
        campaign.systems = planned.systems
        campaign.save(update_fields=["items_ready", "text_language", "systems"])
        set_links(campaign, planned.links)


def remove_items(campaign: Campaign) -> None:
    """Delete the items of a draft that is not ready."""
    with _holding_draft(campaign):
        campaign.mark_changed()  # Whoever else is storing this draft's items stops at their next batch.
    _delete(campaign, campaign.items.all())
    _delete(campaign, campaign.passages.all())


def _passage_rows(campaign: Campaign, passages: list[NewPassage]) -> Iterator[Passage]:
    for passage in passages:
        yield Passage(
            campaign_id=campaign.pk,
            key=passage.key,
            title=passage.title,
            book=passage.book,
            subject=passage.subject,
            subsections=passage.subsections,
            text=passage.text,
            sentences=passage.sentences,
            paragraph_id=passage.paragraph_id,
        )


def _item_rows(campaign: Campaign, items: list[NewItem], id_of_passage: dict[NewPassage, int]) -> Iterator[Item]:
    for position, item in enumerate(items):
        yield Item(
            campaign_id=campaign.pk,
            position=position,
            passage_id=id_of_passage[item.passage],
            open_places=campaign.places_on(position),
            score=item.score,
            guess=item.guess,
        )


def _picture_rows(items: list[NewItem], item_ids: list[int]) -> Iterator[ItemPicture]:
    for item, item_id in zip(items, item_ids, strict=True):
        for picture in item.pictures:
            yield ItemPicture(
                item_id=item_id,
                image_id=picture.image_id,
                name=picture.name,
                system=picture.system,
                subsection=picture.subsection,
                position=picture.position,
            )


def _insert(campaign: Campaign, model: type[Row], rows: Iterable[Row], progress: Progress) -> list[int]:
    """Store the rows, and return their ids in the same order."""
    ids = []
    for batch in batches(rows, ROWS_PER_TRANSACTION):
        with _holding_draft(campaign):
            model._default_manager.bulk_create(batch)
        ids += [row.pk for row in batch]
        progress.advance(len(batch))
    return ids


def _delete(campaign: Campaign, rows: QuerySet[Any]) -> None:
    while rows.exists():
        with _holding_draft(campaign):
            batch = rows.values("pk")[:ROWS_PER_TRANSACTION]
            rows.model.objects.filter(pk__in=batch).only("pk").delete()


@contextmanager
def _holding_draft(campaign: Campaign) -> Iterator[None]:
    """A transaction that holds the campaign's row. Raises `InputError` if a later edit has taken the draft over."""
    with transaction.atomic():
        unchanged = Campaign.objects.filter(pk=campaign.pk, revision=campaign.revision, items_ready=False)
        if not unchanged.update(revision=F("revision")):
            raise InputError("The draft was changed meanwhile.")
        yield
