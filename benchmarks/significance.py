"""False alarms, power and the planner's promise, in seeded simulated campaigns.

Run with `python -m benchmarks.significance [--campaigns N]`.
"""

import math
from dataclasses import replace

import numpy as np

from annotation.stats.comparison import SystemPair, compare
from annotation.stats.pages import Pages, group_means
from annotation.stats.planning import Design, pilot_spread, power, sections_needed
from annotation.stats.sequential import Looks
from annotation.stats.ttests import ALPHA, holm
from benchmarks.simulated_ratings import SCALE_LENGTH, verdicts
from benchmarks.tools import option_parser, print_header, print_row

SYSTEMS = 4
SEED = 2023
# Standard deviations on a hidden scale, which two thresholds cut into the answers 1, 2 and 3.
SECTION = 0.5
RATER = 0.5
SECTION_BY_SYSTEM = 0.35
TASTE = 0.2
PICTURE = 0.5
ANSWER = 0.8
THRESHOLDS = (-0.9, 0.0)
MOST_PICTURES = 9
PAGES_LOST = 0.05
UNDECIDED = 0.07
ADVANTAGE = 0.4
STRONG_TASTE = 0.5


def simulate(rng: np.random.Generator, design: Design, advantage: float = 0.0, taste: float = TASTE) -> Pages:
    """One campaign. Sections differ in raters and pictures; system 0 has the `advantage`."""
    sections = design.sections
    swing = design.raters_per_section // 3
    places = design.raters_per_section + rng.integers(-swing, swing + 1, sections)
    read = np.repeat(np.arange(sections), places)
    raters = max(places.max(), math.ceil(len(read) / design.sections_per_rater))
    section = np.repeat(read, SYSTEMS)
    rater = np.repeat(np.arange(len(read)) % raters, SYSTEMS)
    system = np.tile(np.arange(SYSTEMS), len(read))
    page_effect = (
        advantage * (system == 0)
        + rng.normal(0, SECTION, sections)[section]
        + rng.normal(0, RATER, raters)[rater]
        + rng.normal(0, SECTION_BY_SYSTEM, (sections, SYSTEMS))[section, system]
        + rng.normal(0, taste, (raters, SYSTEMS))[rater, system]
    )
    hidden = (
        page_effect[:, None]
        + rng.normal(0, PICTURE, (sections, SYSTEMS, MOST_PICTURES))[section, system]
        + rng.normal(0, ANSWER, (len(system), MOST_PICTURES))
    )
    shown = np.arange(MOST_PICTURES) < rng.integers(2, MOST_PICTURES + 1, sections)[section, None]
    submitted = rng.random((len(system), 1)) > PAGES_LOST
    scored = shown & submitted & (rng.random(hidden.shape) > UNDECIDED)
    answers = 1.0 + np.digitize(hidden[scored], THRESHOLDS)
    means = group_means(np.nonzero(scored)[0], answers, len(system))
    return Pages(means, system, section, rater, position=system)[~np.isnan(means)]


def campaigns(design: Design, count: int, taste: float = TASTE) -> list[list[SystemPair]]:
    rng = np.random.default_rng([SEED, design.sections, design.sections_per_rater])
    return [compare(simulate(rng, design, taste=taste)).pairs for _ in range(count)]


def false_alarms(design: Design, count: int, taste: float = TASTE) -> list[float]:
    """The share of campaigns in which some pair is called: by Enrich, Welch, and Welch with Holm."""
    alarms = []
    for pairs in campaigns(design, count, taste=taste):
        welch = [pair.welch.p_two_sided for pair in pairs if pair.welch]
        called = any(pair.significant for pair in pairs)
        alarms.append([called, min(welch) < ALPHA, min(holm(welch)) < ALPHA])
    return np.mean(alarms, axis=0).tolist()


def detections(design: Design, count: int, looks: Looks | None = None) -> float:
    """The share of campaigns that call system 0 better than system 1."""
    rng = np.random.default_rng([SEED, design.sections, design.sections_per_rater])
    detected = 0
    for _ in range(count):
        detected += (0, 1) in verdicts(simulate(rng, design, ADVANTAGE), looks)
    return detected / count


def plan(design: Design) -> tuple[Design, float, float]:
    """The design planned from a large pilot, its promised power, and the true difference."""
    pilot = simulate(np.random.default_rng(SEED), replace(design, sections=20_000), ADVANTAGE)
    difference = float(pilot.of(0).mean() - pilot.score[pilot.system > 0].mean())
    spread = pilot_spread(pilot, [(0, other) for other in range(1, SYSTEMS)])
    planned = sections_needed(design, spread, difference, 0.8)
    return planned, power(planned, spread, difference), difference


def print_false_alarms(count: int) -> None:
    print_header("Sections", "Sections per rater", "Enrich", "Welch", "Welch with Holm", "Enrich's power")
    for sections, per_rater in [(5, 1), (40, 1), (5, 3), (40, 5), (40, 40)]:
        design = Design(sections, 6, per_rater, SYSTEMS)
        rates = [*false_alarms(design, count), detections(design, count)]
        cells = [f"{rate:.1%}" for rate in rates]
        print_row(sections, per_rater, *cells)


def print_strong_tastes(count: int) -> None:
    print_header("Raters per section", "Sections per rater", "False alarms with strong tastes")
    for raters, per_rater in [(2, 40), (3, 40), (6, 40), (2, 10)]:
        by_enrich, _, _ = false_alarms(Design(40, raters, per_rater, SYSTEMS), count, STRONG_TASTE)
        print_row(raters, per_rater, f"{by_enrich:.1%}")


def print_plans(count: int) -> None:
    print_header("Raters per section", "Sections per rater", "Difference", "Sections", "Promised", "Met")
    for raters, per_rater in [(3, 1), (6, 1), (3, 3), (3, 20)]:
        planned, promised, difference = plan(Design(2, raters, per_rater, SYSTEMS))
        met = detections(planned, count, Looks(1, SCALE_LENGTH))
        print_row(raters, per_rater, f"{difference:.2f}", planned.sections, f"{promised:.1%}", f"{met:.1%}")


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--campaigns", type=int, default=2000)
    count = parser.parse_args().campaigns
    print_false_alarms(count)
    print()
    print_strong_tastes(count)
    print()
    print_plans(count)


if __name__ == "__main__":
    main()
