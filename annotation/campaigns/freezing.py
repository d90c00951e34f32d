"""Copying what raters will see into a draft. Once it is launched, nothing writes these rows again."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import F

from annotation.campaigns.design import TEXT_FIELDS, Design, Offer, Picture, Selection, Text, choose_sections
from annotation.campaigns.pair_items import illustrated_sections, pair_offers, stored_offers
from annotation.campaigns.rating_items import Systems
from annotation.campaigns.rows import delete_rows, insert_rows
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture, Passage
from annotation.models.systems import Link, links_of, set_links
from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from enrich_site.versions import digest

JOB = "annotation.campaigns.freezing.freeze_job"
LAUNCH_JOB = "annotation.campaigns.launching.launch_job"
SHAPING_FIELDS = ("design", "seed", "show_guess")
ROWS_PER_TRANSACTION = 5000
# Up to these sizes the work takes under a second, so nobody is sent to a progress bar.
QUICK_SECTIONS, QUICK_ITEMS, QUICK_BYTES = 60, 12_000, 3 * 2**20


class Contents(NamedTuple):
    offers: list[Offer]
    systems: list[dict[str, Any]]
    links: list[Link]


def plan(campaign: Campaign, progress: Progress, original: Campaign | None = None) -> Contents:
    """Work the items out, or take those of the `original`, and store nothing."""
    design = Design(**campaign.design)
    if original:
        return Contents(stored_offers(original.items.all()), original.systems, links_of(original))
    if campaign.kind != Campaign.Kind.RATING:
        return Contents(pair_offers(campaign, design, progress), [], [])
    systems = Systems(design.runs)
    sections = choose_sections(systems.usable_sections(design.equal_budgets), design, campaign.seed)
    offers = systems.offers(sections, design.equal_budgets, progress)
    return Contents(offers, systems.describe(offers, sections), systems.links())


def is_quick(campaign: Campaign, original: Campaign | None = None) -> bool:
    """It also raises for a choice of runs, books or sections that cannot work, before any job starts."""
    design, rating = Design(**campaign.design), campaign.kind == Campaign.Kind.RATING
    if original:
        return original.items.count() <= (QUICK_SECTIONS if rating else QUICK_ITEMS)
    if rating:
        systems = Systems(design.runs)
        sections = choose_sections(systems.usable_sections(design.equal_budgets), design, campaign.seed)
        systems.check_budgets(sections, design.equal_budgets)
        small = len(sections) <= QUICK_SECTIONS
    elif design.books:
        small = len(choose_sections(illustrated_sections(design.books), design, campaign.seed)) <= QUICK_SECTIONS
    elif design.screening:
        small = Item.objects.filter(campaign__slug=design.screening).count() <= QUICK_ITEMS
    else:
        small = default_storage.size(design.pairs_file) <= QUICK_BYTES
    return small and not _needs_model(campaign) and (not campaign.pk or campaign.items.count() <= QUICK_ITEMS)


def _needs_model(campaign: Campaign) -> bool:
    return campaign.show_guess or Design(**campaign.design).pair_selection == Selection.LIKELIEST


def design_version(campaign: Campaign) -> str:
    return digest([getattr(campaign, field) for field in SHAPING_FIELDS])


def freeze_later(campaign: Campaign, user: User, original: Campaign | None = None, launch: bool = False) -> None:
    launching: dict[str, Any] = {"design": design_version(campaign)} if launch else {}
    enqueue(
        LAUNCH_JOB if launch else JOB,
        f"Preparing and launching “{campaign.name}”" if launch else f"Preparing “{campaign.name}”",
        user=user,
        lane=Job.Lane.GPU if _needs_model(campaign) and not original else Job.Lane.DEFAULT,
        campaign=campaign.pk,
        original=original and original.pk,
        **launching,
    )


def preparation(campaign: Campaign) -> Job | None:
    """The job that a draft is waiting for."""
    return None if campaign.items_ready else _last_job(campaign)


def why_not_launched(campaign: Campaign) -> str:
    """What kept a job from launching this draft; empty if nothing did."""
    job = _last_job(campaign) if campaign.state == Campaign.State.DRAFT else None
    return job.result.get("not_launched", "") if job and job.result else ""


def _last_job(campaign: Campaign) -> Job | None:
    return Job.objects.filter(function__in=[JOB, LAUNCH_JOB], arguments__campaign=campaign.pk).order_by("pk").last()


def freeze_job(progress: Progress, campaign: int, original: int | None) -> dict[str, Any]:
    draft = Campaign.objects.filter(pk=campaign).first()
    if draft is None:
        raise InputError("The campaign was deleted.")
    if not draft.items_ready:
        # Either of the two may have been redesigned since the copy was asked for.
        alike = {field: getattr(draft, field) for field in SHAPING_FIELDS}
        source = Campaign.objects.filter(pk=original, items_ready=True, **alike).first() if original else None
        store(draft, plan(draft, progress, source), progress)
    return {"message": f"{draft.items.count():,} items are ready.", "url": draft.get_absolute_url()}


def store(campaign: Campaign, contents: Contents, progress: Progress) -> None:
    """Replace a draft's items, in transactions short enough for other campaigns' raters not to wait."""
    clear(campaign)
    offers = contents.offers
    texts = sorted({offer.text for offer in offers}, key=lambda text: text.rank)
    progress.start("Storing items", len(texts) + len(offers) + sum(len(offer.pictures) for offer in offers))

    def insert(model: type[models.Model], names: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
        for batch in batches(rows, ROWS_PER_TRANSACTION):
            with _still_wanted(campaign):
                insert_rows(model, names, batch)
            progress.advance(len(batch))

    insert(Passage, ["campaign", *TEXT_FIELDS], ((campaign.pk, *_text_row(text)) for text in texts))
    passages = dict(zip(texts, campaign.passages.order_by("pk").values_list("pk", flat=True), strict=True))
    places = campaign.raters_per_item
    insert(
        Item,
        ["campaign", "position", "passage", "open_places", "score", "guess"],
        ((campaign.pk, n, passages[o.text], places, o.score, _json(o.guess)) for n, o in enumerate(offers)),
    )
    items = zip(campaign.items.order_by("position").values_list("pk", flat=True), offers, strict=True)
    insert(
        ItemPicture, ["item", *Picture._fields], ((pk, *picture) for pk, offer in items for picture in offer.pictures)
    )
    with _still_wanted(campaign):
        campaign.items_ready, campaign.systems = True, contents.systems
        campaign.save(update_fields=["items_ready", "systems"])
        set_links(campaign, contents.links)


def clear(campaign: Campaign) -> None:
    with _still_wanted(campaign):
        campaign.mark_changed()  # Whoever else is storing this draft's items stops at their next batch.
    remaining = True
    while remaining:
        with _still_wanted(campaign):
            items = campaign.items.order_by("position")[:ROWS_PER_TRANSACTION]
            delete_rows(ItemPicture.objects.filter(item__in=items))
            remaining = bool(delete_rows(items) or delete_rows(campaign.passages.all()[:ROWS_PER_TRANSACTION]))


@contextmanager
def _still_wanted(campaign: Campaign) -> Iterator[None]:
    """A transaction that holds the campaign's row, unless a later edit has taken the draft over."""
    with transaction.atomic():
        this = Campaign.objects.filter(pk=campaign.pk, revision=campaign.revision, items_ready=False)
        if not this.update(revision=F("revision")):
            raise InputError("The draft was changed meanwhile.")
        yield


def _text_row(text: Text) -> tuple[object, ...]:
    words = (text.key, text.title, text.book, text.subject)
    return (*words, _json(text.subsections), text.text, _json(text.sentences), text.paragraph)


def _json(value: list[Any] | None) -> str | None:
    return None if value is None else json.dumps(value)
