"""Fills an empty data folder for benchmarks/scale.py. Importing this module starts Django."""

import random
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import transaction

import benchmarks.openstax_books  # noqa: F401  Starts Django.
from benchmarks.tools import OPENSTAX, read_rows

# isort: split
from annotation.campaigns import states
from annotation.campaigns.editing import create_campaign
from annotation.models.campaigns import Campaign
from annotation.tasks.questions import parse_questions
from benchmarks.builders import fileless_image
from enrich_site.accounts.people import ensure_owner
from enrich_site.batches import batches
from enrich_site.progress import SILENT
from enrich_site.upgrade import upgrade_database
from retrieval.bank.store import collection_named
from retrieval.books.store import store_book
from retrieval.encoders.arrays import unit
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import save_image_vectors, text_key
from retrieval.models.images import Caption, Entry, Image
from retrieval.readers.formats import open_books
from tests.factories.curation import give_scores
from tests.factories.ranking import tiny_encoder, tiny_sentence_encoder
from tests.factories.rater import make_participant, record_highlight, record_page
from tests.factories.runs import make_run

BOOKS = ("psychology", "us-history", "physics", "business-ethics", "entrepreneurship")
WIDTH = 768
BATCH = 10_000
LICENCES = [("CC BY-SA 4.0", "cc-by-sa"), ("Public domain", "pd"), ("", "unknown")]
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
def add_pictures(total, captions):
    """Rows without files, with these captions over and over."""
    web = collection_named("Web")
    hashes = [text_key(str(number)) for number in range(Image.objects.count(), total)]
    for batch in batches(zip(hashes, cycle(captions), cycle(LICENCES)), BATCH):
        images = []
        entries = []
        for key, caption, (licence, licence_code) in batch:
            images.append(fileless_image(key))
            entry = Entry(collection=web, image_id=key, name=f"Photo_{key[:20]}.jpg", caption=caption)
            entry.source = f"https://example.org/{key}"
            entry.licence = licence
            entry.licence_code = licence_code
            entries.append(entry)
        Image.objects.bulk_create(images)
        Entry.objects.bulk_create(entries)


@transaction.atomic
def add_vectors_and_drafts(captions):
    """A random vector and a generated caption for every picture."""
    generator = np.random.default_rng(0)
    hashes = list(Image.objects.order_by("pk").values_list("pk", flat=True))
    for keys in batches(hashes, BATCH):
        save_image_vectors(find_encoder(), keys, unit(generator.random((len(keys), WIDTH), np.float32) - 0.5))
        drafts = []
        for key in keys:
            text = rng.choice(captions)[:80]
            drafts.append(Caption(image_id=key, set_name="drafts", text=text, generated=True, origin="a model"))
        Caption.objects.bulk_create(drafts)


def answer_all(rating):
    questions = [question for question in parse_questions(rating.questions) if question.required]
    for item in rating.items.select_related("passage"):
        for rater in [make_participant(rating) for _ in range(rating.raters_per_item)]:
            for system in rating.systems:
                answers = {question.key: rng.choice(question.choices).value for question in questions}
                record_page(rater, item, answers, system["name"])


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
    scores = {}
    for key in keys:
        scores[key] = {rng.randrange(len(entries)): rng.random() for _ in range(30)}
    give_scores(books[0], entries, scores)

    sample = max(20, 3 * len(books))
    rating = create_campaign(owner, "rating", runs=runs, section_sample=sample, protocol="paper", progress=SILENT)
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


def is_built():
    upgrade_database()
    return Campaign.objects.exists()


def build(book_count, picture_count):
    if not Path(settings.ENCODER).exists():
        make_models()
    books = add_books(book_count)
    captions = [row["caption"] for row in read_rows(OPENSTAX / "bank-described.csv")]
    add_pictures(picture_count, captions)
    add_vectors_and_drafts(captions)
    add_studies(books, ensure_owner())
