"""`enrich` beside `phrases` on the 66 benchmark sections.

python -m benchmarks.retrieval_targets [ranking] [assignment] [speed]

Intervals are 95%, from resampling sections; differences are paired. Times are CPU seconds on one thread.
"""

import csv
import io
import os
import resource
import subprocess
import sys
from unittest.mock import patch

import numpy as np

from benchmarks.retrieval_data import openstax_benchmark, without_captions  # isort: skip

from benchmarks.assignment_targets import gold_placed, solver_gaps
from benchmarks.placements import books_of, weights_without
from benchmarks.tools import print_header, print_row
from retrieval.models.vectors import Vector
from retrieval.ranking import matching
from retrieval.ranking.metrics import estimate
from retrieval.ranking.scoring import rank_subsections, score_sections, subsections_of

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
BENCHMARK = openstax_benchmark()
DESCRIBED = BENCHMARK.bank
PIXELS = without_captions(DESCRIBED)
BANKS = {"described": DESCRIBED, "pixels": PIXELS}
SECTIONS = BENCHMARK.sections
GOLD = BENCHMARK.gold
SECTION_OF = {subsection.key: subsection.section_id for subsection in subsections_of(SECTIONS)}
BOOKS = books_of(SECTIONS)


def shown(values, sections=None, form=".1f") -> str:
    """The mean with its interval. `sections` has each value's section; by default the values follow `GOLD`."""
    if sections is None:
        sections = [SECTION_OF[key] for key in GOLD]
    mean, low, high = estimate(values, sections)
    return f"{mean:{form}} ({low:{form}} to {high:{form}})"


def hits(first: dict[str, int]) -> np.ndarray:
    """100 or 0 for each subsection in `GOLD`. `first` has the place in the bank of each one's best picture."""
    return np.array([100 * (PIXELS.images[first[key]] in gold) for key, gold in GOLD.items()])


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cold_run(method: str, captions: str) -> tuple[np.ndarray, float]:
    """`enrich rank` as a user first runs it: it loads the models and embeds every text, the captions too."""
    texts = Vector.objects.exclude(kind=Vector.Kind.IMAGE)
    kept = [Vector(**values) for values in texts.values("encoder_id", "kind", "key", "data")]
    command = ["rank", "bench", "--method", method, "--top", "1", "--collection", "bank", "--captions", captions]
    texts.delete()
    try:
        before = cpu_of_children()
        output = subprocess.check_output([sys.executable, "manage.py", *command], env=ONE_THREAD, text=True)
        seconds = cpu_of_children() - before
    finally:
        Vector.objects.bulk_create(kept, ignore_conflicts=True)
    rows = csv.DictReader(io.StringIO(output))
    first = {row["subsection"]: PIXELS.names.index(row["image"]) for row in rows}
    return hits(first), seconds


def stored_run(groups, bank) -> np.ndarray:
    """The hits of `enrich` when it sees one group of sections at a time."""
    first = {}
    for sections in groups:
        for subsection, scores in rank_subsections(sections, bank, "enrich"):
            first[subsection.key] = scores.argmax()
    return hits(first)


def ranking() -> None:
    baseline, baseline_seconds = cold_run("phrases", "")
    print_row("P@1 of `phrases`", f"{shown(baseline)}, in {baseline_seconds:.0f} s", "")

    def compare(label: str, found: np.ndarray, seconds: float | None = None) -> np.ndarray:
        result = f"{shown(found)}, {found.mean() / baseline.mean():.2f}x"
        if seconds:
            result += f", in {seconds:.0f} s ({seconds / baseline_seconds:.2f}x)"
        print_row(label, result, shown(found - baseline, form="+.1f"))
        return found

    described = compare("P@1, described bank", *cold_run("enrich", "original"))
    compare("P@1, pixels only", *cold_run("enrich", ""))
    compare("P@1, quick setting, pixels only", *cold_run("enrich-quick", ""))
    by_words = ["words", "heading", "coverage"]
    for label, without in (("the sentence encoder", ["pixels", *by_words]), ("shared words too", ["pixels"])):
        with patch.dict(matching.WEIGHTS[matching.CAPTIONED], dict.fromkeys(without, 0)):
            alone = stored_run([SECTIONS], DESCRIBED)
        lead = shown(described - alone, form="+.1f")
        print_row(f"Captions alone, with {label}", shown(alone), f"described is {lead}")
    for name, bank in BANKS.items():
        compare(f"One book alone, {name}", stored_run(BOOKS.values(), bank))
        compare(f"One section alone, {name}", stored_run([[section] for section in SECTIONS], bank))


def held_out_shortlists(bank) -> list:
    """For each section, the shortlist of `enrich` under weights that were fitted without its book."""
    shortlists = []
    for book, sections in BOOKS.items():
        of_all_books = score_sections(SECTIONS, bank, "enrich", weights=weights_without(book))
        start = len(shortlists)
        shortlists += of_all_books[start : start + len(sections)]
    return shortlists


def assignment() -> None:
    phrases = score_sections(SECTIONS, PIXELS, "phrases")
    shortlists = {name: held_out_shortlists(bank) for name, bank in BANKS.items()}
    for name in BANKS:
        placed = gold_placed(SECTIONS, GOLD, phrases, shortlists[name])
        for label, measure, other in (("Gold pictures placed", "gold", "local"), ("Redundancy", "redundancy", "joint")):
            ours = placed["enrich"][measure]
            theirs = placed[other][measure]
            total = shown(len(ours) * (ours - theirs), range(len(ours)), "+.0f")
            print_row(f"{label}, {name}", f"{ours.sum()}, against {other.title()}'s {theirs.sum()}", total)
    for solver, gaps in solver_gaps(SECTIONS, GOLD, phrases, shortlists["pixels"]).items():
        shortfall = shown(100 * gaps.clip(0), range(len(gaps)), ".2f")
        print_row(f"Per cent below the exact optimum: {solver}", shortfall, "")


def speed() -> None:
    for part in ("scale", "photos"):  # each in a process of its own, for its peak memory
        subprocess.run([sys.executable, "-m", "benchmarks.retrieval_speed", part], env=ONE_THREAD, check=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ranking, assignment, speed)}
    print_header("Measure", "Result", "Difference")
    for name in sys.argv[1:] or parts:
        parts[name]()
