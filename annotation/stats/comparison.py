"""Every pair of systems on one question."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from annotation.stats.pages import Pages, Undefined
from annotation.stats.ttests import ALPHA, SectionTest, TTest, cohens_d, holm, section_test, welch


@dataclass(frozen=True)
class Standing:
    system: int
    mean: float
    pages: int


@dataclass
class Pair:
    """Two systems, the higher page mean first. A test that cannot be run leaves its reason."""

    better: Standing
    worse: Standing
    welch: TTest | None = None
    effect_size: float | None = None
    by_section: SectionTest | None = None
    p_holm: float | None = None
    why_no_welch: str = ""
    why_no_section_test: str = ""

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA

    @property
    def lead(self) -> tuple[int, int]:
        """The systems as sections order them, which unequal numbers of pages can reverse."""
        systems = self.better.system, self.worse.system
        return systems[::-1] if self.by_section and self.by_section.estimate < 0 else systems


@dataclass(frozen=True)
class Comparison:
    order: list[Standing]
    pairs: list[Pair]

    @property
    def neighbours(self) -> list[Pair]:
        """The pairs of the paper's ordering line."""
        following = dict(zip(self.order, self.order[1:], strict=False))
        return [pair for pair in self.pairs if following[pair.better] == pair.worse]


def compare(pages: Pages) -> Comparison:
    scores = {int(system): pages.of(system) for system in np.unique(pages.system)}
    standings = (Standing(system, float(s.mean()), len(s)) for system, s in scores.items())
    order = sorted(standings, key=lambda standing: -standing.mean)
    pairs = [Pair(better, worse) for better, worse in combinations(order, 2)]
    for pair in pairs:
        a, b = pair.better.system, pair.worse.system
        try:
            pair.welch = welch(scores[a], scores[b])
            pair.effect_size = cohens_d(scores[a], scores[b])
        except Undefined as reason:
            pair.why_no_welch = str(reason)
        try:
            pair.by_section = section_test(pages, a, b)
        except Undefined as reason:
            pair.why_no_section_test = str(reason)
    tested = [(pair, pair.by_section.p_two_sided) for pair in pairs if pair.by_section]
    for (pair, _), adjusted in zip(tested, holm([p for _, p in tested]), strict=True):
        pair.p_holm = adjusted
    return Comparison(order, pairs)
