"""The bank, the 66 benchmark sections and the tuning sample. Importing this module starts Django."""

import json
import random
from dataclasses import replace

import benchmarks.openstax_books  # noqa: F401  Starts Django.
from benchmarks.tools import OPENSTAX, SHARED, read_rows

# isort: split
from enrich_site.upgrade import upgrade_database
from retrieval.bank.importing import Options, import_images
from retrieval.books.importing import import_books
from retrieval.books.queries import current_books, get_book
from retrieval.models.books import Section
from retrieval.models.images import ORIGINAL_CAPTIONS, Collection, Entry
from retrieval.ranking.bank import Bank, load_bank
from retrieval.ranking.evaluation import gold_of

BENCH = SHARED / "bench/sections.json"
BOOKS = {
    "business-ethics": "business-ethics",
    "entrepreneurship": "entrepreneurship",
    "introductory-statistics-bundle": "introductory-statistics-2e",
    "physics": "physics",
    "psychology": "psychology-2e",
    "us-history": "us-history",
}
SUBJECTS = {"business-ethics": "business", "entrepreneurship": "business"}  # each other book has its own
TUNING_SECTIONS = 20  # per book


def the_bank(caption_set: str = ORIGINAL_CAPTIONS) -> Bank:
    """The books' 1,767 figures with their alt texts, or with "" the pixels alone."""
    upgrade_database()
    if not Collection.objects.filter(slug="bank").exists():
        vectors = OPENSTAX / "bank-vectors.npy"
        import_images(OPENSTAX / "bank-described.csv", Options("bank", vectors=vectors))
    return load_bank(None, Collection.objects.filter(slug="bank"), caption_set)


def half_described(bank: Bank, every: int = 2) -> Bank:
    """The bank is in the order of its hashes, so which pictures keep their caption is as good as random."""
    return replace(bank, captions=["" if at % every else caption for at, caption in enumerate(bank.captions)])


def part_of(bank: Bank, places: list[int]) -> Bank:
    """The bank with only the pictures at these places."""
    images = [bank.images[place] for place in places]
    return replace(
        bank,
        images=images,
        entry_ids=[bank.entry_ids[place] for place in places],
        names=[bank.names[place] for place in places],
        captions=[bank.captions[place] for place in places],
        index={image: place for place, image in enumerate(images)},
    )


def off_subject(bank: Bank, folder: str) -> Bank:
    """Only the pictures of books on other subjects."""
    places = []
    for place, name in enumerate(bank.names):
        book = name.partition("/")[0]
        if SUBJECTS.get(book, book) != SUBJECTS.get(folder, folder):
            places.append(place)
    return part_of(bank, places)


def tuning_sections() -> dict[str, list[Section]]:
    """For each book's folder, a fixed sample of its illustrated sections that are not in the benchmark."""
    bank = the_bank()
    held_out = {section["id"] for section in json.loads(BENCH.read_bytes())["sections"]}
    samples = {}
    for folder, slug in BOOKS.items():
        if not current_books().filter(slug=slug).exists():
            import_books(OPENSTAX / folder)
        sections = []
        for section in get_book(slug).sections.all():
            if f"{folder}/{section.key}" in held_out:
                continue
            if section.subsections.count() > 1 and gold_of([section], bank):
                sections.append(section)
        random.Random(0).shuffle(sections)
        samples[folder] = sorted(sections[:TUNING_SECTIONS], key=lambda section: section.position)
    return samples


def bench_sections() -> list[Section]:
    """For final reports only."""
    the_bank()
    import_books(BENCH, "bench")
    return list(get_book("bench").sections.all())


def bench_gold(bank: Bank) -> dict[str, list[int]]:
    """For each subsection's key, the places in the bank of the authors' pictures."""
    entries = Entry.objects.filter(collection__slug="bank").values_list("name", "image")
    place = {name: bank.index[image] for name, image in entries}
    gold: dict[str, list[int]] = {}
    for row in read_rows(SHARED / "bench/gold.csv"):
        gold.setdefault(row["subsection"], []).append(place[row["image"]])
    return gold
