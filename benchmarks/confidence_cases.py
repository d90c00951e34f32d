"""What the confidence is fitted on: texts of many lengths against banks of many kinds and sizes."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.retrieval_data import (
    half_described,
    off_subject,
    part_of,
    spanish_benchmark,
    the_bank,
    tuning_sections,
    unread,
    web_benchmark,
    without_captions,
)
from enrich_site.batches import batches
from retrieval.encoders.arrays import top
from retrieval.models.books import Figure, Section
from retrieval.ranking.bank import Bank
from retrieval.ranking.confidence import Features
from retrieval.ranking.scoring import section_scorers

SECTIONS_PER_BOOK = 36
DEPTH = 10  # candidates per subsection that the regression sees


@dataclass
class Case:
    """One text against one bank. The arrays have a row for each candidate of each subsection that counts."""

    text: str  # how much of a book is scored together
    bank: str
    features: Features
    books: np.ndarray
    subsections: np.ndarray
    images: np.ndarray
    is_gold: np.ndarray
    is_ruled_out: np.ndarray
    gold_count: int  # of the authors' pictures that the bank has


def case_of(text: str, sections: list[Section], counted: dict[int, str], name: str, bank: Bank, gold: dict) -> Case:
    """`counted` has the book of each section that may be learned from, and `gold` each subsection's hashes."""
    columns = {"books": [], "subsections": [], "images": [], "is_gold": [], "is_ruled_out": []}
    features = {}
    gold_count = 0
    for section, places, scorer in section_scorers(sections, bank):
        if section.pk not in counted:
            continue
        best = np.array([top(scores, DEPTH) for scores in scorer.matches.scores[places]])  # [subsection, candidate]
        pictures, where = np.unique(best, return_inverse=True)
        of_section = scorer.features(places, pictures)
        ruled_out = np.take_along_axis(scorer.ruled_out(places, of_section), where, axis=1)
        columns["is_ruled_out"].extend(ruled_out.ravel())
        for feature, values in of_section.items():
            features.setdefault(feature, []).extend(np.take_along_axis(values, where, axis=1).ravel())
        for subsection, candidates in zip(section.subsections.all(), best, strict=True):
            wanted = {bank.index[image] for image in gold.get(subsection.pk, ()) if image in bank.index}
            gold_count += len(wanted)
            columns["books"] += [counted[section.pk]] * len(candidates)
            columns["subsections"] += [subsection.pk] * len(candidates)
            columns["images"].extend(candidates)
            columns["is_gold"] += [picture in wanted for picture in candidates]
    features = {feature: np.array(values, np.float32) for feature, values in features.items()}
    arrays = {column: np.array(values) for column, values in columns.items()}
    return Case(text, name, features, gold_count=gold_count, **arrays)


def variants(bank: Bank, size: str = "") -> Iterator[tuple[str, Bank]]:
    """The bank as it is after an import with or without captions, and once its pictures have been read."""
    yield f"{size}described", bank
    yield f"{size}described, unread", unread(bank)
    yield f"{size}pixels", without_captions(bank)
    yield f"{size}pixels, unread", unread(without_captions(bank))
    yield f"{size}half described", half_described(bank)


def small_bank(bank: Bank, sections: list[Section], gold: dict, generator: random.Random) -> Bank:
    """Like a teacher's folder: some of the right pictures, and from a few to 200 others."""
    places = set(generator.sample(range(len(bank)), generator.choice([5, 20, 60, 200])))
    share = generator.choice([0.3, 0.6, 1])
    for section in sections:
        for subsection in section.subsections.all():
            own = sorted(gold.get(subsection.pk, ()))
            places.update(bank.index[image] for image in own if image in bank.index and generator.random() < share)
    return part_of(bank, sorted(places))


def openstax_cases(generator: random.Random) -> Iterator[Case]:
    bank = the_bank()
    samples = tuning_sections(SECTIONS_PER_BOOK)
    book_of = {section.pk: book for book, sections in samples.items() for section in sections}
    gold = {}
    for subsection, image in Figure.objects.values_list("subsection", "entry__image"):
        gold.setdefault(subsection, set()).add(image)

    for third in range(3):  # like the benchmark: a few sections of each book
        sections = [section for own in samples.values() for section in own[third::3]]
        for name, variant in variants(bank):
            yield case_of("several books", sections, book_of, name, variant, gold)

    for book, own in samples.items():
        texts = [("book", own)]
        texts += [("chapter", list(chapter)) for chapter in batches(own, 6)]
        texts += [("section", [section]) for section in own[::6]]
        for text, sections in texts:
            elsewhere = off_subject(bank, book)
            banks = {
                "": bank,
                "small, ": small_bank(bank, sections, gold, generator),
                "off subject, ": elsewhere,
                "small, off subject, ": small_bank(elsewhere, [], {}, generator),
            }
            for size, chosen in banks.items():
                name, variant = generator.choice(list(variants(chosen, size)))
                yield case_of(text, sections, book_of, name, variant, gold)


def other_cases(generator: random.Random) -> Iterator[Case]:
    """The first halves of the web and Spanish books."""
    others = [("web", web_benchmark()), ("spanish", spanish_benchmark("es")), ("spanish", spanish_benchmark("en"))]
    for book, benchmark in others:
        counted = {section.pk: book for section in benchmark.first_half()}
        gold = {}
        for section in benchmark.sections:
            for subsection in section.subsections.all():
                gold[subsection.pk] = benchmark.gold.get(subsection.key, ())
        for name, variant in variants(benchmark.bank):
            yield case_of(book, benchmark.sections, counted, name, variant, gold)

        chapters = batches(benchmark.first_half(), 1 if book == "web" else 6)
        for sections in map(list, chapters):
            banks = {"": benchmark.bank, "small, ": small_bank(benchmark.bank, sections, gold, generator)}
            for size, chosen in banks.items():
                name, variant = generator.choice(list(variants(chosen, size)))
                yield case_of("chapter", sections, counted, name, variant, gold)


def all_cases() -> list[Case]:
    generator = random.Random(0)
    return [*openstax_cases(generator), *other_cases(generator)]
