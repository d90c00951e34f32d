"""What Enrich places when left to itself, against the authors' pictures, on the three benchmarks.

python -m benchmarks.placements

The OpenStax books are scored with weights that were fitted without them. Of the web and Spanish books, the second
half of the sections is scored. Intervals are 95%, from resampling sections.
"""

from functools import cache
from itertools import groupby
from unittest.mock import patch

import numpy as np

from benchmarks.retrieval_data import (  # isort: skip
    Benchmark,
    off_subject,
    openstax_benchmark,
    spanish_benchmark,
    unread,
    web_benchmark,
    without_captions,
)

from assignment.runs.assign import Assigner
from assignment.runs.plan import Budget, Plan
from assignment.solver.systems import choose_freely
from benchmarks.confidence_cases import all_cases
from benchmarks.confidence_tuning import fit
from benchmarks.tools import print_header, print_row
from enrich_site.progress import SILENT
from retrieval.models.books import Section
from retrieval.ranking.bank import Bank
from retrieval.ranking.methods import enrich
from retrieval.ranking.metrics import estimate
from retrieval.ranking.scoring import rank_subsections

Placed = dict[str, set[str]]  # the hashes of the pictures, by the subsection's key

tuning_cases = cache(all_cases)


@cache
def weights_without(book: str) -> dict[str, float]:
    return fit(tuning_cases(), without=book)


def books_of(sections: list[Section]) -> dict[str, list[Section]]:
    """The OpenStax benchmark's sections, by their book's folder."""
    return {book: list(own) for book, own in groupby(sections, lambda section: section.key.partition("/")[0])}


def left_to_itself(sections: list[Section], bank: Bank) -> Placed:
    assigner = Assigner(sections[0].book, sections, Plan(budget=Budget.PREDICTED), SILENT)
    assigner.bank = bank
    placed: Placed = {}
    for pick in choose_freely(assigner.free_sections()):
        subsection = sections[pick.section].subsections.all()[pick.unit]
        placed.setdefault(subsection.key, set()).add(pick.image)
    return placed


def held_out(benchmark: Benchmark, bank: Bank) -> Placed:
    """All 66 sections are scored together, once with each book's weights."""
    placed = {}
    for book in books_of(benchmark.sections):
        with patch.object(enrich, "WEIGHTS", weights_without(book)):
            everywhere = left_to_itself(benchmark.sections, bank)
        placed |= {key: images for key, images in everywhere.items() if key.startswith(f"{book}/")}
    return placed


def precision_at_1(benchmark: Benchmark, bank: Bank, scored: list[Section]) -> str:
    hits = []
    section_ids = []
    for subsection, scores in rank_subsections(benchmark.sections, bank, "enrich"):
        if subsection.section in scored and subsection.key in benchmark.gold:
            hits.append(100 * (bank.images[scores.argmax()] in benchmark.gold[subsection.key]))
            section_ids.append(subsection.section_id)
    return "{:.1f} ({:.0f} to {:.0f})".format(*estimate(hits, section_ids))


def report(label: str, benchmark: Benchmark, bank: Bank, scored: list[Section], placed: Placed) -> None:
    counts = np.zeros((len(scored), 4), int)  # placed, the authors' among them, where they put none, all of theirs
    for row, section in enumerate(scored):
        for subsection in section.subsections.all():
            ours = placed.get(subsection.key, set())
            theirs = benchmark.gold.get(subsection.key, set())
            counts[row] += [len(ours), len(ours & theirs), 0 if theirs else len(ours), len(theirs)]
    draws = np.random.default_rng(0).integers(len(scored), size=(2000, len(scored)))
    low, high = np.percentile([f1(counts[drawn]) for drawn in draws], [2.5, 97.5])
    totals = " / ".join(map(str, counts.sum(axis=0)[:3]))
    print_row(label, precision_at_1(benchmark, bank, scored), totals, f"{f1(counts):.1f} ({low:.0f} to {high:.0f})")


def f1(counts: np.ndarray) -> float:
    placed, right, _, wanted = counts.sum(axis=0)
    return 200 * right / max(placed + wanted, 1)


def report_off_subject(benchmark: Benchmark, label: str, bank: Bank) -> None:
    subsections = 0
    illustrated = 0
    for book, sections in books_of(benchmark.sections).items():
        with patch.object(enrich, "WEIGHTS", weights_without(book)):
            illustrated += len(left_to_itself(sections, off_subject(bank, book)))
        subsections += sum(len(section.subsections.all()) for section in sections)
    print(f"A bank on other subjects, {label}: {illustrated} of {subsections} subsections get a picture")


def main() -> None:
    print_header("Bank", "P@1", "Placed / the authors' / where they put none", "F1")
    openstax = openstax_benchmark()
    banks = {
        "described": openstax.bank,
        "described, text unread": unread(openstax.bank),
        "pixels": without_captions(openstax.bank),
        "pixels, text unread": unread(without_captions(openstax.bank)),
    }
    for name, bank in banks.items():
        report(f"OpenStax, {name}", openstax, bank, openstax.sections, held_out(openstax, bank))

    web = web_benchmark()
    spanish = spanish_benchmark("es")
    others = [
        ("Web, described", web, web.bank),
        ("Web, pixels", web, without_captions(web.bank)),
        ("Spanish, Spanish captions", spanish, spanish.bank),
        ("Spanish, English captions", spanish, spanish_benchmark("en").bank),
        ("Spanish, pixels", spanish, without_captions(spanish.bank)),
    ]
    for label, benchmark, bank in others:
        report(label, benchmark, bank, benchmark.second_half(), left_to_itself(benchmark.sections, bank))

    for name in ("described", "pixels"):
        report_off_subject(openstax, name, banks[name])


if __name__ == "__main__":
    main()
