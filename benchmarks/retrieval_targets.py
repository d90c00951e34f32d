"""Prints the table of docs/retrieval.md: `enrich` beside `phrases` on the 66 benchmark sections.

python -m benchmarks.retrieval_targets [ranking] [assignment] [empty] [speed]

Intervals are 95%, from resampling sections; differences are paired. Times are CPU seconds on one thread.
"""

import csv
import io
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from unittest.mock import patch

import numpy as np

from benchmarks.retrieval_data import bench_gold, bench_sections, off_subject, the_bank  # isort: skip

from assignment.runs.budgets import budget_units
from assignment.runs.plan import Budget, Plan
from assignment.solver import systems
from assignment.solver.sheets import Sheet
from benchmarks.assignment_targets import gold_placed, solver_gaps
from benchmarks.retrieval_tuning import fit, tuning_cases
from retrieval.models.vectors import Vector
from retrieval.ranking import confidence, matching
from retrieval.ranking.metrics import estimate
from retrieval.ranking.scoring import rank_subsections, score_sections, subsections_of

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
PIXELS, DESCRIBED, SECTIONS = the_bank(""), the_bank(), bench_sections()
GOLD = bench_gold(PIXELS)
SECTION_OF = {subsection.key: subsection.section_id for subsection in subsections_of(SECTIONS)}
BOOKS = {book: list(own) for book, own in groupby(SECTIONS, lambda section: section.key.partition("/")[0])}


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def shown(values, sections=None, form=".1f") -> str:
    mean, low, high = estimate(values, [SECTION_OF[key] for key in GOLD] if sections is None else sections)
    return f"{mean:{form}} ({low:{form}} to {high:{form}})"


def hits(first: dict[str, int]) -> np.ndarray:
    return np.array([100 * (first[key] in gold) for key, gold in GOLD.items()])


def cold_run(method: str, captions: str) -> tuple[np.ndarray, float]:
    """`enrich rank` as a user first runs it: it loads the models and embeds every text, the captions too."""
    texts = Vector.objects.exclude(kind=Vector.Kind.IMAGE)
    kept = [Vector(**values) for values in texts.values("encoder_id", "kind", "key", "data")]
    command = ["rank", "bench", "--method", method, "--top", "1", "--collection", "bank", "--captions", captions]
    texts.delete()
    try:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        output = subprocess.check_output([sys.executable, "manage.py", *command], env=ONE_THREAD, text=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    finally:
        Vector.objects.bulk_create(kept, ignore_conflicts=True)
    return hits(
        {one["subsection"]: PIXELS.names.index(one["image"]) for one in csv.DictReader(io.StringIO(output))}
    ), seconds


def stored_run(groups, bank) -> np.ndarray:
    return hits({one.key: scores.argmax() for own in groups for one, scores in rank_subsections(own, bank, "enrich")})


def ranking() -> None:
    baseline, time = cold_run("phrases", "")
    row("P@1 of `phrases`", f"{shown(baseline)}, in {time:.0f} s", "")

    def compare(label: str, found: np.ndarray, seconds: float | None = None) -> np.ndarray:
        cost = f", in {seconds:.0f} s ({seconds / time:.2f}x)" if seconds else ""
        row(label, f"{shown(found)}, {found.mean() / baseline.mean():.2f}x{cost}", shown(found - baseline, form="+.1f"))
        return found

    described = compare("P@1, described bank", *cold_run("enrich", "original"))
    compare("P@1, pixels only", *cold_run("enrich", ""))
    compare("P@1, quick setting, pixels only", *cold_run("enrich-quick", ""))
    for label, without in (("the sentence encoder", {"PIXELS": 0, "WORDS": 0}), ("shared words too", {"PIXELS": 0})):
        with patch.multiple(matching, **without):
            alone = stored_run([SECTIONS], DESCRIBED)
        row(f"Captions alone, with {label}", shown(alone), f"described is {shown(described - alone, form='+.1f')}")
    for name, bank in (("described", DESCRIBED), ("pixels", PIXELS)):
        compare(f"One book alone, {name}", stored_run(BOOKS.values(), bank))
        compare(f"One section alone, {name}", stored_run([[section] for section in SECTIONS], bank))


cached_cases = cache(tuning_cases)


@contextmanager
def fitted_without(book: str):
    weights, threshold = fit([case for case in cached_cases() if case.book != book])
    with patch.object(confidence, "WEIGHTS", weights), patch.object(systems, "FITS", threshold):
        yield


def assignment() -> None:
    gold = {key: {PIXELS.images[at] for at in own} for key, own in GOLD.items()}
    phrases = score_sections(SECTIONS, PIXELS, "phrases")
    for name, bank in (("described", DESCRIBED), ("pixels", PIXELS)):
        ours = []
        for book, own in BOOKS.items():
            with fitted_without(book):
                ours += score_sections(SECTIONS, bank, "enrich")[len(ours) :][: len(own)]
        placed = gold_placed(SECTIONS, gold, phrases, ours)
        for label, measure, other in (("Gold pictures placed", "gold", "local"), ("Redundancy", "redundancy", "joint")):
            own, theirs = placed["enrich"][measure], placed[other][measure]
            total = shown(len(own) * (own - theirs), range(len(own)), "+.0f")
            row(f"{label}, {name}", f"{own.sum()}, against {other.title()}'s {theirs.sum()}", total)
    for solver, gaps in solver_gaps(SECTIONS, gold, phrases, ours).items():
        row(f"Per cent below the exact optimum: {solver}", shown(100 * gaps.clip(0), range(len(gaps)), ".2f"), "")


def illustrated(sections, bank) -> set[str]:
    """The subsections that get a picture when the budget is not fixed."""
    units = budget_units(sections[0].book, sections, Plan(budget=Budget.PREDICTED), at_least=1)
    sheets = list(map(Sheet, score_sections(sections, bank, "enrich"), units))
    picks = systems.assign_enrich(sheets, systems.Settings(fill=False))
    return {sections[pick.sheet].subsections.all()[units[pick.sheet][pick.unit].subsection].key for pick in picks}


def empty() -> None:
    for name, bank in (("described", DESCRIBED), ("pixels", PIXELS)):
        rightly, wrongly = set(), set()
        for book, sections in BOOKS.items():
            with fitted_without(book):
                rightly |= illustrated(sections, bank)
                wrongly |= illustrated(sections, off_subject(bank, book))
        left = [100 * (key not in wrongly) for key in SECTION_OF]
        row(f"Per cent left empty by a bank on other subjects, {name}", shown(left, list(SECTION_OF.values())), "")
        row(f"Per cent with a suggestion from the right bank, {name}", shown([100 * (k in rightly) for k in GOLD]), "")


def speed() -> None:
    for part in ("scale", "photos"):  # each in a process of its own, for its peak memory
        subprocess.run([sys.executable, "-m", "benchmarks.retrieval_speed", part], env=ONE_THREAD, check=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ranking, assignment, empty, speed)}
    row("Measure", "Result", "Difference")
    row("---", "---", "---")
    for name in sys.argv[1:] or parts:
        parts[name]()
