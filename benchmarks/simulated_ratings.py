"""Simulated ratings of real sections, picture by picture, for `benchmarks.designs` and `benchmarks.looks`.

A rater answers once for each different picture, and that answer counts for every system that shows it.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import special

from annotation.stats.comparison import Standing, SystemPair, decide
from annotation.stats.pages import Pages
from annotation.stats.planning import Design, Spread, pilot_spread

SYSTEMS = ("gold", "local", "global", "joint")
OVERLAP_FILE = Path(__file__).with_name("overlap.json")
# Local relevance in the paper's ratings: its spreads, the shares of its answers 1, 2 and 3, and of "undecided".
PAPER_SPREAD = Spread(section=0.32, noise=0.40)
PAPER_SHARES = (0.19, 0.28, 0.53)
UNDECIDED = 0.055
SCALE_LENGTH = 2
# Standard deviations on a hidden scale, which thresholds cut into the answers.
SECTION = 0.5
LENIENCY = 0.5
BY_SYSTEM = 0.5  # the part that all pictures of one system share, relative to a picture's own


@dataclass(frozen=True)
class World:
    shown: np.ndarray  # (sections, systems, different pictures): who shows which
    quality: float = 0.5  # how much pictures differ
    noise: float = 0.5  # how much raters differ about one picture
    taste: float = 0.0  # a rater's lasting liking for one system's pictures
    advantage: float = 0.0  # of the pictures that only the first system shows
    shares: tuple[float, ...] = PAPER_SHARES


def real_sections():
    """As `benchmarks.protocols` saved them: their words, and each system's [subsection, picture]."""
    return json.loads(OVERLAP_FILE.read_text())


def who_shows_what(sections):
    """For `World.shown`. A picture in another subsection is judged anew."""
    shown = np.zeros((len(sections), len(SYSTEMS), max(len(_different(section)) for section in sections)), bool)
    for index, section in enumerate(sections):
        different = _different(section)
        for system, name in enumerate(SYSTEMS):
            for placed in section["systems"][name]:
                shown[index, system, different.index(tuple(placed))] = True
    return shown


def _different(section):
    return sorted({tuple(placed) for own in section["systems"].values() for placed in own})


def sections_of_tasks(design):
    """In the order in which they are handed out."""
    places = design.raters_per_section + (np.arange(design.sections) < design.overlap)
    return np.repeat(np.arange(design.sections), places)


def simulate(rng, world, section, rater=None):
    """One campaign's pages, task by task. Each task has its `section`, and its `rater` or else a new one."""
    rater = np.arange(len(section)) if rater is None else rater
    sections = section.max() + 1
    raters = rater.max() + 1
    _, systems, pictures = world.shown.shape
    shown = world.shown[rng.integers(len(world.shown), size=sections)][section]
    choosers = shown.sum(axis=1)

    by_system = (
        rng.normal(0, BY_SYSTEM * world.quality, (sections, systems))[section]
        + rng.normal(0, BY_SYSTEM * world.noise, (len(section), systems))
        + rng.normal(0, world.taste, (raters, systems))[rater]
    )
    # The root gives shared pictures the same spread as the others, or overlap alone would make a gap.
    from_systems = np.einsum("ts,tsp->tp", by_system, shown) / np.sqrt(np.maximum(choosers, 1))
    hidden = (
        from_systems
        + rng.normal(0, SECTION, (sections, 1))[section]
        + rng.normal(0, LENIENCY, (raters, 1))[rater]
        + rng.normal(0, world.quality, (sections, pictures))[section]
        + rng.normal(0, world.noise, (len(section), pictures))
        + world.advantage * (shown[:, 0] & (choosers == 1))
    )
    answers = np.digitize(hidden, _thresholds(world)) * SCALE_LENGTH / (len(world.shares) - 1)

    scored = shown & (rng.random((len(section), 1, pictures)) > UNDECIDED)
    counts = scored.sum(axis=2)
    task, system = np.nonzero(counts)
    means = np.einsum("tp,tsp->ts", answers, scored)[task, system] / counts[task, system]
    return Pages(means, system, section[task], rater[task], position=system)


def _thresholds(world):
    variance = SECTION**2 + LENIENCY**2 + world.taste**2 + (1 + BY_SYSTEM**2) * (world.quality**2 + world.noise**2)
    return special.ndtri(np.cumsum(world.shares)[:-1]) * np.sqrt(variance)


def calibrate(shown, gap, sections=4000, rounds=15):
    """A world in which the first system leads the others by `gap`, with the paper's spreads."""
    world = World(shown, advantage=gap)
    for _ in range(rounds):
        found_gap, spread = measure(world, sections, seed=0)
        world = replace(
            world,
            quality=world.quality * PAPER_SPREAD.section / spread.section,
            noise=world.noise * PAPER_SPREAD.noise / spread.noise,
            advantage=world.advantage * gap / found_gap if gap else 0.0,
        )
    return world


def measure(world, sections, seed):
    """The first system's mean lead over the others, and its spread, in a large pilot."""
    pages = simulate(np.random.default_rng(seed), world, sections_of_tasks(Design(sections, 2)))
    pairs = [(0, other) for other in range(1, world.shown.shape[1])]
    gap = np.mean([pages.gaps(a, b)[0].mean() for a, b in pairs])
    return float(gap), pilot_spread(pages, pairs)


def verdicts(pages, looks):
    """The (winner, loser) of each significant pair, as `compare` finds them, without the cost of Welch's test."""
    standings = [Standing(system, 0.0, 0) for system in np.unique(pages.system).tolist()]
    pairs = []
    for index, first in enumerate(standings):
        pairs += [SystemPair(first, second) for second in standings[index + 1 :]]
    decide(pairs, pages, looks)
    return [pair.lead for pair in pairs if pair.significant]


def power_of(world, design, looks, count):
    """How often the first system is found to beat another, as a mean over the others."""
    rng = np.random.default_rng([design.sections, design.tasks])
    section = sections_of_tasks(design)
    wins = 0
    for _ in range(count):
        wins += sum(winner == 0 for winner, _ in verdicts(simulate(rng, world, section), looks))
    return wins / count / (world.shown.shape[1] - 1)
