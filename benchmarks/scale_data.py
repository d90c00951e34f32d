"""Fills the empty data folder that Django was started in, for benchmarks/scale.py."""

import csv
import random
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import transaction

from annotation.campaigns import states
from annotation.campaigns.editing import create_campaign
from annotation.campaigns.rows import insert_rows
from annotation.rating.questions import parse_questions
from benchmarks.openstax_books import OPENSTAX
from enrich_site.accounts.people import ensure_owner
from enrich_site.batches import batches
from enrich_site.progress import SILENT
from retrieval.bank.store import collection_named
from retrieval.books.store import store_book
from retrieval.encoders.arrays import unit
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import Kind, text_key
from retrieval.models.images import Caption, Entry, Image
from retrieval.models.vectors import Vector
from retrieval.readers.formats import open_books
from tests.factories.curation import give_scores
from tests.factories.ranking import tiny_encoder, tiny_sentence_encoder
from tests.factories.rater import make_participant, record_highlight, record_page
from tests.factories.runs import make_run

BOOKS = ("psychology", "us-history", "physics", "business-ethics", "entrepreneurship")
WIDTH = 768
rng = random.Random(0)


def make_models():
    """Tiny networks, but with vectors as long as the default encoder's."""
    from transformers import AutoConfig, AutoModel

    tiny_sentence_encoder(settings.SENTENCE_ENCODER)
    config = AutoConfig.from_pretrained(tiny_encoder(settings.ENCODER, "clip"), projection_dim=WIDTH)
    AutoModel.from_config(config).save_pretrained(settings.ENCODER)


def add_books(count):
    books = []
    for at, name in enumerate(BOOKS[:count]):
        with open_books(OPENSTAX / name) as manuscripts:
            books += [store_book(manuscripts[0], f"book-{n}").book for n in range(at, count, len(BOOKS))]
    return books


@transaction.atomic
def add_pictures(total):
    """Rows without files, with the real figures' captions over and over; then a vector and a draft for all."""
    with (OPENSTAX / "bank-described.csv").open(encoding="utf-8") as file:
        captions = [row["caption"] for row in csv.DictReader(file)]
    hashes = [text_key(str(n)) for n in range(Image.objects.count(), total)]
    web = collection_named("Web").pk
    insert_rows(
        Image,
        ["sha256", "group", "fingerprint", "width", "height", "extension", "web_ready", "sketch", "blocked"],
        [(key, key, int(key[:8], 16), 1280, 960, "jpg", True, bytes(144), False) for key in hashes],
    )
    licences = cycle([("CC BY-SA 4.0", "cc-by-sa"), ("Public domain", "pd"), ("", "unknown")])
    insert_rows(
        Entry,
        ["collection", "image", "name", "caption", "alt", "author", "source", "edited", "licence", "licence_code"],
        [
            (web, key, f"Photo_{key[:20]}.jpg", text, "", "", f"https://example.org/{key}", False, *licence)
            for key, text, licence in zip(hashes, cycle(captions), licences)
        ],
    )
    encoder, generator = find_encoder().pk, np.random.default_rng(0)
    for keys in batches(list(Image.objects.order_by("pk").values_list("pk", flat=True)), 10_000):
        vectors = unit(generator.random((len(keys), WIDTH), np.float32) - 0.5).astype("<f2")
        rows = [(encoder, int(Kind.IMAGE), key, row.tobytes()) for key, row in zip(keys, vectors, strict=True)]
        insert_rows(Vector, ["encoder", "kind", "key", "data"], rows)
        drafts = [(key, "drafts", rng.choice(captions)[:80], True, "a model") for key in keys]
        insert_rows(Caption, ["image", "set_name", "text", "generated", "origin"], drafts)


def answer_all(rating):
    questions = [question for question in parse_questions(rating.questions) if question.required]
    for item in rating.items.select_related("passage"):
        for rater in [make_participant(rating) for _ in range(rating.raters_per_item)]:
            for system in rating.systems:
                record_page(rater, item, {one.key: rng.choice(one.choices).value for one in questions}, system["name"])


@transaction.atomic
def add_studies(books, owner):
    """Four runs of each book, scores for curating the first, and two campaigns with answers."""
    runs = []
    collections = [book.collection.slug for book in books]
    for book in books:
        figures = list(book.collection.entries.select_related("image"))
        for method in ("local", "global", "joint", "enrich"):
            runs.append(make_run(book, method, rng.sample(figures, len(figures)), collections=collections).pk)
    entries = list(Entry.objects.order_by("-pk")[:5000])
    keys = books[0].sections.values_list("subsections__key", flat=True)
    give_scores(
        books[0], entries, {key: {rng.randrange(len(entries)): rng.random() for _ in range(30)} for key in keys}
    )

    rating = create_campaign(owner, "rating", runs=runs, section_sample=max(20, 3 * len(books)), progress=SILENT)
    slugs = [book.slug for book in books]
    marking = create_campaign(owner, "marking", "highlighting", books=slugs, pairing="citation", progress=SILENT)
    for campaign in rating, marking:
        campaign.refresh_from_db()
        states.launch(campaign)
    answer_all(rating)
    raters = cycle([make_participant(marking) for _ in range(30)])
    for item in marking.items.select_related("passage")[: 30 * len(books)]:
        for rater in islice(raters, marking.raters_per_item):
            record_highlight(rater, item, item.passage.text[slice(*item.passage.sentences[0])])
    states.close(marking)


def build(book_count, picture_count):
    if not Path(settings.ENCODER).exists():
        make_models()
    books = add_books(book_count)
    add_pictures(picture_count)
    add_studies(books, ensure_owner())
