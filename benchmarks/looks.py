"""False verdicts for a researcher who looks after every section and stops at the first, and what stopping saves.

Run with `python -m benchmarks.looks [--campaigns N]`.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
from scipy import special

from annotation.stats.pages import group_means
from annotation.stats.planning import Design
from annotation.stats.sequential import Looks, critical_t
from annotation.stats.ttests import ALPHA, FEWEST_SECTIONS
from benchmarks.simulated_ratings import (
    SCALE_LENGTH,
    calibrate,
    real_sections,
    sections_of_tasks,
    simulate,
    verdicts,
    who_shows_what,
)
from benchmarks.tools import option_parser, print_header, print_row

SEED = 2023
STRONG_TASTE = 0.5
PLANNED = Design(60, 1, overlap=10)


@dataclass(frozen=True)
class Case:
    name: str
    systems: tuple[int, ...] = (0, 1)
    design: Design = PLANNED
    shares: tuple[float, ...] = ()  # of the answers; by default the paper's
    shares_of_work: tuple[float, ...] = ()  # of a few raters with strong tastes; by default each does one task


CASES = [
    Case("Four systems", systems=(0, 1, 2, 3)),
    Case("Two systems"),
    Case("The two that share most pictures", systems=(1, 3)),
    Case("Ties: yes or no, 95% yes", shares=(0.05, 0.95)),
    Case("Skewed: 3%, 7% and 90%", shares=(0.03, 0.07, 0.9)),
    Case("8 sections of 4 raters", design=Design(8, 4)),
    Case("200 sections", design=Design(200, 1, overlap=10)),
    Case("Two raters do everything", shares_of_work=(1, 1)),
    Case("Three raters", shares_of_work=(1, 1, 1)),
    Case("Twelve raters", shares_of_work=(1,) * 12),
    Case("Eleven raters, of whom one does half", shares_of_work=(10, *(1,) * 10)),
]


def first_verdict(pages, section, *, allowing):
    """The share of the tasks done at the first look that gives a verdict, and its verdicts. None if none does."""
    planned_sections = section.max() + 1
    sections_done = np.arange(1, planned_sections + 1)
    tasks_done = np.cumsum(np.bincount(section)) / len(section)
    progress = np.minimum(tasks_done, sections_done / planned_sections)
    for look in _looks_worth_testing(pages, progress, allowing):
        looks = Looks(progress[look], SCALE_LENGTH) if allowing else None
        found = verdicts(pages[pages.section <= look], looks)
        if found:
            return tasks_done[look], found
    return None


def _looks_worth_testing(pages, progress, allowing):
    """Enrich's test is never bolder than the paired t-test, so the looks where that is well short can be skipped."""
    systems = pages.system.max() + 1
    cells = group_means(pages.section * systems + pages.system, pages.score, len(progress) * systems)
    means = cells.reshape(-1, systems)
    gaps = np.stack([means[:, a] - means[:, b] for a, b in combinations(range(systems), 2)], axis=1)
    count = np.cumsum(~np.isnan(gaps), axis=0)
    total = np.nancumsum(gaps, axis=0)
    with np.errstate(all="ignore"):
        variance = (np.nancumsum(gaps**2, axis=0) - total**2 / count) / (count - 1)
        t = np.nan_to_num(abs(total) / np.sqrt(count * variance))
    return np.flatnonzero(t.max(axis=1) >= 0.95 * _lowest_bounds(tuple(progress), allowing))


@cache
def _lowest_bounds(progress, allowing):
    bounds = np.full(len(progress), np.inf)
    for look in range(FEWEST_SECTIONS - 1, len(progress)):
        bounds[look] = critical_t(ALPHA, look, progress[look]) if allowing else special.stdtrit(look, 1 - ALPHA / 2)
    return bounds


def campaigns_of(case, world, count):
    """Each simulated campaign's pages, and the section of each of its tasks."""
    rng = np.random.default_rng([SEED, *case.name.encode()])
    world = replace(world, shown=world.shown[:, case.systems], shares=case.shares or world.shares)
    section = sections_of_tasks(case.design)
    for _ in range(count):
        if case.shares_of_work:
            rater = _deal_tasks(rng, section, np.array(case.shares_of_work))
            yield simulate(rng, replace(world, taste=STRONG_TASTE), section, rater), section
        else:
            yield simulate(rng, world, section), section


def _deal_tasks(rng, section, shares_of_work):
    """Each task's rater. The next person in the list takes a section's second place."""
    first_rater = rng.choice(len(shares_of_work), section.max() + 1, p=shares_of_work / shares_of_work.sum())
    seat = np.arange(len(section)) - np.searchsorted(section, section)
    return (first_rater[section] + seat) % len(shares_of_work)


def false_verdicts(case, world, count):
    """Their share with one look at the end, with a look after every section, and with those looks at the plain test."""
    found = []
    for pages, section in campaigns_of(case, world, count):
        with_looks = first_verdict(pages, section, allowing=True) is not None
        at_end = with_looks and bool(verdicts(pages, Looks(1, SCALE_LENGTH)))
        found.append([at_end, with_looks, first_verdict(pages, section, allowing=False) is not None])
    return np.mean(found, axis=0).tolist()


def stopping(world, count):
    """With a real gap: the power of the plain test and of Enrich's at the end, that of stopping, and the work done."""
    found = []
    for pages, section in campaigns_of(Case("Stopping"), world, count):
        work, stopped_with = first_verdict(pages, section, allowing=True) or (1, [])
        at_end = [verdicts(pages, None), verdicts(pages, Looks(1, SCALE_LENGTH)), stopped_with]
        found.append([*((0, 1) in each for each in at_end), work])
    return np.mean(found, axis=0).tolist()


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--campaigns", type=int, default=4000)
    count = parser.parse_args().campaigns
    shown = who_shows_what(real_sections())

    without_gap = calibrate(shown, gap=0)
    print_header("No system is better", "One look at the end", "A look after every section", "The same, plain test")
    for case in CASES:
        print_row(case.name, *(f"{share:.1%}" for share in false_verdicts(case, without_gap, count)))
    print()
    print_header("True gap", "Plain test at the end", "Enrich at the end", "Stopping at a verdict", "Work done")
    for gap in (0.2, 0.3):
        print_row(gap, *(f"{share:.1%}" for share in stopping(calibrate(shown, gap), count // 4)))


if __name__ == "__main__":
    main()
