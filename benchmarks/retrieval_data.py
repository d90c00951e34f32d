"""The three benchmarks, their banks and the tuning sample. Importing this module starts Django."""

import json
import math
import random
from dataclasses import dataclass, replace
from pathlib import Path

import benchmarks.openstax_books  # noqa: F401  Starts Django.
from benchmarks.tools import OPENSTAX, SHARED, read_rows

# isort: split
from enrich_site.progress import TerminalProgress
from enrich_site.upgrade import upgrade_database
from retrieval.bank.importing import Options, import_images
from retrieval.books.importing import import_books
from retrieval.books.queries import current_books, get_book
from retrieval.models.books import Section
from retrieval.models.images import ORIGINAL_CAPTIONS, Collection, Entry
from retrieval.picture_text.reading import read_pictures
from retrieval.picture_text.store import stored_texts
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


def imported_bank(slug: str, table: Path, caption_set: str = ORIGINAL_CAPTIONS) -> Bank:
    """The pictures of a benchmark's table, with the text in them read."""
    upgrade_database()
    if not Collection.objects.filter(slug=slug).exists():
        import_images(table, Options(slug, vectors=table.with_name("bank-vectors.npy")))
    images = set(Entry.objects.filter(collection__slug=slug).values_list("image", flat=True))
    read_pictures(sorted(images - stored_texts(images).keys()), TerminalProgress())
    return load_bank(None, Collection.objects.filter(slug=slug), caption_set)


def the_bank(caption_set: str = ORIGINAL_CAPTIONS) -> Bank:
    """The OpenStax books' 1,767 figures with their alt texts, or with "" the pixels alone."""
    return imported_bank("bank", OPENSTAX / "bank-described.csv", caption_set)


def without_captions(bank: Bank) -> Bank:
    return replace(bank, captions=[""] * len(bank))


def unread(bank: Bank) -> Bank:
    """The bank before the text in its pictures has been read."""
    return replace(bank, labels=[""] * len(bank))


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
        labels=[bank.labels[place] for place in places],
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


def tuning_sections(per_book: int | None = None) -> dict[str, list[Section]]:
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
        samples[folder] = sorted(sections[: per_book or TUNING_SECTIONS], key=lambda section: section.position)
    return samples


@dataclass(frozen=True)
class Benchmark:
    """A book, a bank and the authors' choices."""

    sections: list[Section]
    bank: Bank
    gold: dict[str, set[str]]  # for each illustrated subsection's key, the hashes of its pictures

    def first_half(self) -> list[Section]:
        """Of the web and Spanish books, the sections that settings may be chosen on."""
        return self.sections[: math.ceil(len(self.sections) / 2)]

    def second_half(self) -> list[Section]:
        return self.sections[len(self.first_half()) :]


def openstax_benchmark() -> Benchmark:
    """The 66 sections, for final reports only."""
    return _benchmark("bench", BENCH.parent, "bank", OPENSTAX / "bank-described.csv")


def web_benchmark() -> Benchmark:
    folder = SHARED / "data/web-bench"
    return _benchmark("web", folder, "web-bank-described", folder / "bank-described.csv")


def spanish_benchmark(caption_language: str) -> Benchmark:
    """With "es" or "en" captions."""
    folder = SHARED / "data/spanish-bench"
    return _benchmark("spanish", folder, f"spanish-bank-{caption_language}", folder / f"bank-{caption_language}.csv")


def _benchmark(slug: str, folder: Path, collection: str, table: Path) -> Benchmark:
    bank = imported_bank(collection, table)
    if not current_books().filter(slug=slug).exists():
        import_books(folder / "sections.json", slug)
    image_named = dict(Entry.objects.filter(collection__slug=collection).values_list("name", "image"))
    gold: dict[str, set[str]] = {}
    for row in read_rows(folder / "gold.csv"):
        place = bank.index[image_named[row["image"]]]
        gold.setdefault(row["subsection"], set()).add(bank.images[place])
    return Benchmark(list(get_book(slug).sections.all()), bank, gold)
