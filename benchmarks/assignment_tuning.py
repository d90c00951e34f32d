"""Choosing tau and beta on sections outside the benchmark, and how they hold in other banks.

ENRICH_BENCHMARK_DIR=SCRATCH python -m benchmarks.assignment_tuning

The data folder gains 175,000 synthetic vectors, so give it one that you can throw away.
"""

import hashlib
import itertools
import random
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.retrieval_data import the_bank, tuning_sections

# isort: split
from assignment.solver import sheets, systems
from benchmarks.assignment_targets import MEASURES, gold_sheets, measure
from retrieval.encoders.arrays import unit
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors, save_image_vectors
from retrieval.models.vectors import Vector
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.scoring import score_sections, subsections_of

FACTOR = 100


def subset(bank, kept):
    lists = {name: [getattr(bank, name)[at] for at in kept] for name in ("images", "entry_ids", "names", "captions")}
    return replace(bank, **lists, index={image: at for at, image in enumerate(lists["images"])})


def smaller_bank(bank, section, gold):
    """The section's own pictures, and random ones up to a hundredth of the bank."""
    own = sorted({bank.index[image] for one in section.subsections.all() for image in gold.get(one.key, ())})
    others = [at for at in random.Random(section.key).sample(range(len(bank)), len(bank)) if at not in own]
    return subset(bank, sorted(own + others[: max(0, round(len(bank) / FACTOR) - len(own))]))


def larger_bank(bank):
    """Padded with uncaptioned vectors drawn from a normal distribution fitted to the real ones."""
    extra = [hashlib.sha256(str(n).encode()).hexdigest() for n in range(len(bank) * (FACTOR - 1))]
    if not Vector.objects.filter(encoder=find_encoder(), kind=Vector.Kind.IMAGE, key=extra[-1]).exists():
        real = image_vectors(find_encoder(), bank.images)
        drawn = np.random.default_rng(0).multivariate_normal(real.mean(axis=0), np.cov(real.T), len(extra))
        save_image_vectors(find_encoder(), extra, unit(drawn.astype(np.float32)))
    return replace(bank, images=bank.images + extra, captions=bank.captions + [""] * len(extra))


def shortlists(parts):
    """By method, for pairs of sections and the bank that they choose from."""
    return {
        method: [one for sections, bank in parts for one in score_sections(sections, bank, method)]
        for method in ("phrases", "enrich")
    }


def tuning_set():
    """Every second tuning section, by book and as one list, with its gold pictures."""
    books = [sections[::2] for sections in tuning_sections().values()]
    sections, bank = [section for book in books for section in book], the_bank()
    found = gold_of(sections, bank)
    gold = {one.key: {bank.images[at] for at in found.get(one.pk, ())} for one in subsections_of(sections)}
    return books, sections, gold


def report(name, system, sections, gold, lists):
    judges = gold_sheets(sections, gold, lists["phrases"])
    own = gold_sheets(sections, gold, lists["enrich"]) if system == "enrich" else judges
    found = measure(systems.SYSTEMS[system](own, systems.Settings()), sections, gold, judges)
    bare = int(((found["coverage"] == 0) & (found["places"] > 0)).sum())
    print(f"| {name} | {system} |", " | ".join(str(found[one].sum()) for one in MEASURES), f"| {bare} |", flush=True)


def search(sections, gold, described, pixels):
    for tau in (0.25, 0.5, 0.95, 2):
        with patch.object(sheets, "TAU", tau):
            report(f"τ {tau}", "global", sections, gold, described)
    for beta in (0.3, 1, 3, 10):
        with patch.object(systems, "JOINT_BETA", beta):
            report(f"β {beta}", "joint", sections, gold, described)
    for beta, (name, lists) in itertools.product(
        (0, 0.01, 0.04, 0.1), {"described": described, "pixels": pixels}.items()
    ):
        with patch.object(systems, "ENRICH_BETA", beta):
            report(f"β {beta}, {name}", "enrich", sections, gold, lists)


def main():
    books, sections, gold = tuning_set()
    described, pixels = the_bank(), the_bank("")
    print("| Setting | System |", " | ".join(MEASURES), "| sections with nothing covered |")
    search(sections, gold, *(shortlists([(book, bank) for book in books]) for bank in (described, pixels)))
    for parts in (
        [([section], smaller_bank(pixels, section, gold)) for section in sections],
        [(book, pixels) for book in books],
        [(sections, larger_bank(pixels))],
    ):
        lists = shortlists(parts)
        for system in systems.SYSTEMS:
            report(f"{len(parts[0][1]):,} pictures", system, sections, gold, lists)


if __name__ == "__main__":
    main()
