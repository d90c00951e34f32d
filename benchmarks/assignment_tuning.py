"""Choosing tau and beta on sections outside the benchmark, and how they hold in other banks.

ENRICH_BENCHMARK_DIR=SCRATCH python -m benchmarks.assignment_tuning

The data folder gains 175,000 synthetic vectors, so give it one that you can throw away.
"""

import hashlib
import random
from dataclasses import replace
from itertools import chain
from unittest.mock import patch

import numpy as np

from benchmarks.retrieval_data import part_of, the_bank, tuning_sections
from benchmarks.tools import print_header, print_row

# isort: split
from assignment.solver import systems
from benchmarks.assignment_targets import MEASURES, at_gold_counts, measure
from retrieval.encoders.arrays import unit
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors, save_image_vectors
from retrieval.models.vectors import Vector
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.scoring import score_sections, subsections_of

FACTOR = 100


def smaller_bank(bank, section, gold):
    """The section's own pictures, and random ones up to a hundredth of the bank."""
    own = set()
    for subsection in section.subsections.all():
        own.update(bank.index[image] for image in gold.get(subsection.key, ()))
    shuffled = random.Random(section.key).sample(range(len(bank)), len(bank))
    others = [place for place in shuffled if place not in own]
    missing = max(0, round(len(bank) / FACTOR) - len(own))
    return part_of(bank, sorted([*own, *others[:missing]]))


def larger_bank(bank):
    """Padded with uncaptioned vectors drawn from a normal distribution fitted to the real ones."""
    extra = [hashlib.sha256(str(number).encode()).hexdigest() for number in range(len(bank) * (FACTOR - 1))]
    if not Vector.objects.filter(encoder=find_encoder(), kind=Vector.Kind.IMAGE, key=extra[-1]).exists():
        real = image_vectors(find_encoder(), bank.images)
        drawn = np.random.default_rng(0).multivariate_normal(real.mean(axis=0), np.cov(real.T), len(extra))
        save_image_vectors(find_encoder(), extra, unit(drawn.astype(np.float32)))
    return replace(bank, images=bank.images + extra, captions=bank.captions + [""] * len(extra))


def shortlists(parts):
    """By method, for pairs of sections and the bank that they choose from."""
    found = {"phrases": [], "enrich": []}
    for method in found:
        for sections, bank in parts:
            found[method] += score_sections(sections, bank, method)
    return found


def tuning_set():
    """Every second tuning section, by book and as one list, with its gold pictures."""
    books = [sections[::2] for sections in tuning_sections().values()]
    sections = list(chain.from_iterable(books))
    bank = the_bank()
    places = gold_of(sections, bank)
    gold = {}
    for subsection in subsections_of(sections):
        gold[subsection.key] = {bank.images[place] for place in places.get(subsection.pk, ())}
    return books, sections, gold


def report(name, system, sections, gold, lists):
    judges = at_gold_counts(sections, gold, lists["phrases"])
    own = at_gold_counts(sections, gold, lists["enrich"]) if system == "enrich" else judges
    picks = systems.SYSTEMS[system](own, systems.Settings())
    found = measure(picks, sections, gold, judges)
    totals = [found[each].sum() for each in MEASURES]
    nothing_covered = (found["coverage"] == 0) & (found["places"] > 0)
    print_row(name, system, *totals, nothing_covered.sum())


def search(sections, gold, described, pixels):
    for tau in (0.25, 0.5, 0.95, 2):
        with patch("assignment.solver.sections.TAU", tau):
            report(f"τ {tau}", "global", sections, gold, described)
    for beta in (0.3, 1, 3, 10):
        with patch.object(systems, "JOINT_BETA", beta):
            report(f"β {beta}", "joint", sections, gold, described)
    for beta in (0, 0.01, 0.04, 0.1):
        with patch.object(systems, "ENRICH_BETA", beta):
            report(f"β {beta}, described", "enrich", sections, gold, described)
            report(f"β {beta}, pixels", "enrich", sections, gold, pixels)


def main():
    books, sections, gold = tuning_set()
    described = the_bank()
    pixels = the_bank("")
    with_described = [(book, described) for book in books]
    with_pixels = [(book, pixels) for book in books]
    print_header("Setting", "System", *MEASURES, "sections with nothing covered")
    search(sections, gold, shortlists(with_described), shortlists(with_pixels))

    with_smaller = [([section], smaller_bank(pixels, section, gold)) for section in sections]
    with_larger = [(sections, larger_bank(pixels))]
    for parts in (with_smaller, with_pixels, with_larger):
        _, first_bank = parts[0]
        lists = shortlists(parts)
        for system in systems.SYSTEMS:
            report(f"{len(first_bank):,} pictures", system, sections, gold, lists)


if __name__ == "__main__":
    main()
