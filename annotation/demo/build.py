"""The demo: a short book, a bank of drawings, a run of every system, and a campaign that waits for its first rater."""

from dataclasses import replace
from importlib.resources import files
from typing import Any

from django.urls import reverse

from annotation.campaigns.editing import create_campaign
from annotation.campaigns.queries import campaigns_of
from annotation.campaigns.states import launch
from annotation.demo.pictures import earth, life, space, weather  # noqa: F401  Importing them registers the drawings.
from annotation.demo.pictures.canvas import DRAWINGS
from annotation.models.campaigns import Campaign
from assignment.runs.assign import assign
from assignment.runs.plan import SYSTEMS, Plan
from enrich_site.models import User
from enrich_site.progress import Progress
from retrieval.bank.store import Picture, collection_named, store_pictures
from retrieval.books.store import store_book
from retrieval.models.books import Book
from retrieval.models.images import Collection
from retrieval.readers.markdown import read_markdown

SLUG, COLLECTION, CAMPAIGN = "demo", "Demo drawings", "Demo: which pictures suit the book?"
CREDIT: dict[str, Any] = {"author": "The Enrich project", "licence": "CC0 1.0"}


def build_demo(progress: Progress, user_id: int) -> dict[str, Any]:
    """Each step keeps what an earlier attempt has made."""
    user = User.objects.get(pk=user_id)
    book, collection = _store_material(progress)
    if missing := [system for system in SYSTEMS if not book.runs.filter(system__method=system).exists()]:
        assign(book, Plan(systems=missing, collections=[collection.slug]), progress, user)
    runs = [book.runs.filter(system__method=system).earliest("pk").pk for system in SYSTEMS]
    campaigns_of(user).filter(name=CAMPAIGN, items_ready=False).delete()
    campaign = campaigns_of(user).filter(name=CAMPAIGN).first()
    campaign = campaign or create_campaign(user, CAMPAIGN, progress=progress, runs=runs)
    if campaign.state == Campaign.State.DRAFT:
        launch(campaign)
    return {
        "message": f"{len(runs)} systems have chosen pictures for “{book}”. Compare their choices, then rate them "
        "yourself: the demo campaign has a link for raters.",
        "url": reverse("runs:compare", args=[book.slug], query=[("run", pk) for pk in runs]),
    }


def _store_material(progress: Progress) -> tuple[Book, Collection]:
    drawn = {name: drawing.png() for name, drawing in progress.track(DRAWINGS.items(), "Drawing pictures")}
    pictures = [Picture(name, drawn[name], each.caption, each.caption, **CREDIT) for name, each in DRAWINGS.items()]
    collection = collection_named(COLLECTION)
    store_pictures(collection, pictures, progress)
    text = files(__package__).joinpath("book.md").read_bytes()
    manuscript = read_markdown(text, "book.md", drawn.__getitem__)
    manuscript.blocks = [
        replace(block, alt=DRAWINGS[block.picture].caption, **CREDIT) if block.picture else block
        for block in manuscript.blocks
    ]
    return store_book(manuscript, SLUG, progress=progress).book, collection
