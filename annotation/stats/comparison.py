"""Every pair of systems on one question."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from annotation.stats.pages import Pages, Undefined
from annotation.stats.sequential import Looks, allow_for_looks
from annotation.stats.ttests import (
    ALPHA,
    FEWEST_SECTIONS,
    SectionTest,
    TTest,
    cohens_d,
    holm,
    rater_noise_test,
    section_test,
    varies_less,
    welch,
)


@dataclass(frozen=True)
class Standing:
    """A system's mean score, over so many pages."""

    system: int
    mean: float
    pages: int


@dataclass
class SystemPair:
    """Two systems, the higher page mean first. A test that cannot be run leaves its reason."""

    better: Standing
    worse: Standing
    welch: TTest | None = None
    effect_size: float | None = None
    by_section: SectionTest | None = None
    by_rater_noise: TTest | None = None
    p_holm: float | None = None  # only for a pair that may have a verdict
    why_no_welch: str = ""
    why_no_section_test: str = ""

    @property
    def spread_is_a_fluke(self) -> bool:
        """Whether a gap looks real only because the sections agree more than their raters' noise can explain."""
        if self.by_section is None or self.by_rater_noise is None:
            return False
        within_noise = self.by_section.p_single_look < ALPHA <= self.by_rater_noise.p_two_sided
        return within_noise and varies_less(self.by_section, self.by_rater_noise)

    @property
    def deciding_test(self) -> SectionTest | None:
        """The test by section, unless it has too few sections or its spread is a fluke."""
        return None if self.p_holm is None else self.by_section

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA

    @property
    def lead(self) -> tuple[int, int]:
        """The systems as sections order them, which unequal numbers of pages can reverse."""
        if self.by_section and self.by_section.estimate < 0:
            return self.worse.system, self.better.system
        return self.better.system, self.worse.system


@dataclass(frozen=True)
class Comparison:
    order: list[Standing]
    pairs: list[SystemPair]

    @property
    def is_settled(self) -> bool:
        """Whether every pair has a winner."""
        return all(pair.significant for pair in self.pairs)

    @property
    def neighbours(self) -> list[SystemPair]:
        """The pairs of the paper's ordering line."""
        following = dict(zip(self.order, self.order[1:], strict=False))
        return [pair for pair in self.pairs if following[pair.better] == pair.worse]


def compare(pages: Pages, looks: Looks | None = None) -> Comparison:
    """The systems in the order of their means, and every pair of them with its tests.

    With `looks`, the tests by section hold however often they are repeated as the pages come in.
    """
    standings = []
    for system in np.unique(pages.system).tolist():
        scores = pages.of(system)
        standings.append(Standing(system, float(scores.mean()), len(scores)))
    order = sorted(standings, key=lambda standing: -standing.mean)
    pairs = [SystemPair(better, worse) for better, worse in combinations(order, 2)]
    for pair in pairs:
        _test_by_page(pair, pages)
    decide(pairs, pages, looks)
    return Comparison(order, pairs)


def decide(pairs: list[SystemPair], pages: Pages, looks: Looks | None) -> None:
    """Give the pairs of one question all that their verdicts rest on."""
    for pair in pairs:
        _test_by_section(pair, pages, looks)
    _correct(pairs)


def _test_by_page(pair: SystemPair, pages: Pages) -> None:
    better = pages.of(pair.better.system)
    worse = pages.of(pair.worse.system)
    try:
        pair.welch = welch(better, worse)
        pair.effect_size = cohens_d(better, worse)
    except Undefined as reason:
        pair.why_no_welch = str(reason)


def _test_by_section(pair: SystemPair, pages: Pages, looks: Looks | None) -> None:
    better = pair.better.system
    worse = pair.worse.system
    try:
        test = section_test(pages, better, worse, weigh_raters=looks is not None)
    except Undefined as reason:
        pair.why_no_section_test = str(reason)
        return
    pair.by_section = allow_for_looks(test, looks)
    with suppress(Undefined):
        pair.by_rater_noise = rater_noise_test(pages, better, worse, pair.by_section.estimate)


def _correct(pairs: list[SystemPair]) -> None:
    """Set Holm's p. A fluke stays in the family with p = 1, so that it makes no other verdict easier."""
    family = []
    p_values = []
    for pair in pairs:
        if pair.by_section and pair.by_section.sections >= FEWEST_SECTIONS:
            family.append(pair)
            p_values.append(1.0 if pair.spread_is_a_fluke else pair.by_section.p_two_sided)
    for pair, adjusted in zip(family, holm(p_values), strict=True):
        if not pair.spread_is_a_fluke:
            pair.p_holm = adjusted
