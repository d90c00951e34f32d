"""The demo: a short book, a bank of drawings, a run of every system, and a campaign that waits for its first rater."""

from dataclasses import replace
from importlib.resources import files
from typing import Any

from annotation.campaigns.editing import create_campaign
from annotation.campaigns.queries import campaigns_of
from annotation.campaigns.states import launch
from annotation.demo.pictures import biology, earth, space, weather  # noqa: F401  Importing registers the drawings.
from annotation.demo.pictures.canvas import DRAWINGS
from annotation.models.campaigns import Campaign
from assignment.runs.assign import assign
from assignment.runs.plan import SYSTEMS, Plan
from enrich_site.models import User
from enrich_site.progress import Progress
from retrieval.bank.store import NewPicture, collection_named, store_pictures
from retrieval.books.store import store_book
from retrieval.models.books import Book
from retrieval.models.images import Collection
from retrieval.readers import markdown
from retrieval.readers.structure import BookFile

SLUG = "demo"
COLLECTION = "Demo drawings"
CAMPAIGN = "Demo: which pictures suit the book?"
CREDIT: dict[str, Any] = {"author": "The Enrich project", "licence": "CC0 1.0"}


def build(user: User, progress: Progress) -> tuple[Book, list[int]]:
    """Make the demo, and return its book and the ids of its runs. Each step keeps what an earlier attempt has made."""
    png_files = {name: drawing.png() for name, drawing in progress.track(DRAWINGS.items(), "Drawing pictures")}
    collection = _store_pictures(png_files, progress)
    book = _store_book(png_files, progress)
    run_ids = _run_every_system(book, collection, user, progress)
    _open_campaign(run_ids, user, progress)
    return book, run_ids


def _run_every_system(book: Book, collection: Collection, user: User, progress: Progress) -> list[int]:
    missing = [system for system in SYSTEMS if not book.runs.filter(system__method=system).exists()]
    if missing:
        assign(book, Plan(systems=missing, collections=[collection.slug]), progress, user)
    return [book.runs.filter(system__method=system).earliest("pk").pk for system in SYSTEMS]


def _open_campaign(run_ids: list[int], user: User, progress: Progress) -> None:
    campaigns_of(user).filter(name=CAMPAIGN, items_ready=False).delete()
    campaign = campaigns_of(user).filter(name=CAMPAIGN).first()
    if campaign is None:
        campaign = create_campaign(user, CAMPAIGN, progress=progress, runs=run_ids)
    if campaign.state == Campaign.State.DRAFT:
        launch(campaign)


def _store_pictures(png_files: dict[str, bytes], progress: Progress) -> Collection:
    pictures = []
    for name, content in png_files.items():
        caption = DRAWINGS[name].caption
        pictures.append(NewPicture(name, content, caption=caption, alt=caption, **CREDIT))
    collection = collection_named(COLLECTION)
    store_pictures(collection, pictures, progress)
    return collection


def _store_book(png_files: dict[str, bytes], progress: Progress) -> Book:
    text = files(__package__).joinpath("book.md").read_bytes()
    manuscript = markdown.read(BookFile(text, "book.md", lambda name: png_files[name]))
    for index, block in enumerate(manuscript.blocks):
        if block.picture:
            manuscript.blocks[index] = replace(block, alt=DRAWINGS[block.picture].caption, **CREDIT)
    return store_book(manuscript, SLUG, progress=progress).book
