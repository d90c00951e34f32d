"""Welch's test, as the paper reports it, and the test by section, which decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import special

from annotation.stats.pages import ROUNDING, Codes, Floats, Pages, Undefined, group_means, renumber

ALPHA = 0.05
# Fewer give no verdict. `python -m benchmarks.few_sections` measures why.
FEWEST_SECTIONS = 5


@dataclass(frozen=True)
class TTest:
    estimate: float
    error: float
    df: float

    @property
    def t(self) -> float:
        return self.estimate / self.error

    @property
    def p_one_sided(self) -> float:
        return float(special.stdtr(self.df, -self.t))

    @property
    def p_two_sided(self) -> float:
        return 2 * float(special.stdtr(self.df, -abs(self.t)))

    def interval(self, level: float = 1 - ALPHA) -> tuple[float, float]:
        margin = float(special.stdtrit(self.df, (1 + level) / 2)) * self.error
        return self.estimate - margin, self.estimate + margin


@dataclass(frozen=True)
class SectionTest(TTest):
    sections: int
    raters: int
    clustered_by_rater: bool


def mean_test(values: Floats) -> TTest:
    if len(values) < 2:
        raise Undefined("one page gives no interval")
    return TTest(float(values.mean()), sqrt(values.var(ddof=1) / len(values)), len(values) - 1)


def welch(a: Floats, b: Floats) -> TTest:
    if min(len(a), len(b)) < 2:
        raise Undefined("each system needs at least two scored pages")
    first, second = mean_test(a), mean_test(b)
    variance = first.error**2 + second.error**2
    if variance < ROUNDING**2:
        raise Undefined("the scores do not vary, so there is no spread to test against")
    df = variance**2 / (first.error**4 / first.df + second.error**4 / second.df)
    return TTest(first.estimate - second.estimate, sqrt(variance), df)


def cohens_d(a: Floats, b: Floats) -> float:
    """The difference in pooled standard deviations. Defined wherever Welch's test is."""
    pooled = (a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2)
    return float(a.mean() - b.mean()) / sqrt(pooled)


def section_test(pages: Pages, a: int, b: int) -> SectionTest:
    """Paired t-test of a minus b on section means, clustered by rater too where raters span them.

    The two-way variance is that of Cameron, Gelbach and Miller (2011). With few clusters it can
    fall below either one-way variance, even below zero, so the largest of the three is used.
    """
    shared = np.intersect1d(pages.section[pages.system == a], pages.section[pages.system == b])
    if len(shared) < 2:
        raise Undefined("one section is too few to tell" if len(shared) else "no section has scores for both")
    pages = pages[np.isin(pages.section, shared) & ((pages.system == a) | (pages.system == b))]
    section, rater, visit = renumber(pages.section), renumber(pages.rater), pages.visits()
    cell = 2 * section + (pages.system == b)
    means = group_means(cell, pages.score).reshape(-1, 2)
    estimate = float((means[:, 0] - means[:, 1]).mean())

    # Each page's share of the estimate's error. Summed by section, these give the paired t-test.
    sign = np.where(pages.system == a, 1, -1)
    residual = sign * (pages.score - means.mean(axis=1)[section]) - estimate / 2
    influence = residual / (np.bincount(cell)[cell] * len(shared))

    sections, raters = len(shared), int(rater.max()) + 1
    variance, df = _cluster_variance(influence, section), sections - 1.0
    spanning = bool(visit.max() + 1 > raters)
    if spanning:
        if raters == 1:
            raise Undefined("one rater is too few to tell")
        by_rater = _cluster_variance(influence, rater)
        two_way = variance + by_rater - _cluster_variance(influence, visit)
        variance, df = max(variance, by_rater, two_way), two_way_df(variance, sections, by_rater, raters)
    if variance < ROUNDING**2:
        raise Undefined("every section shows the same gap, so there is no spread to test against")
    return SectionTest(estimate, sqrt(variance), df, sections, raters, spanning)


def rater_noise_test(pages: Pages, a: int, b: int, estimate: float) -> TTest:
    """The estimate of a minus b against only the disagreement between raters of one section.

    The spread between sections contains this noise, so it is smaller than this only by chance.
    """
    gaps, section, _ = pages.gaps(a, b)
    section = renumber(section)
    raters = np.bincount(section)
    df = len(gaps) - len(raters)
    if df < 1:
        raise Undefined("no section has two raters")
    noise = float(np.square(gaps - group_means(section, gaps)[section]).sum()) / df
    if noise < ROUNDING**2:
        raise Undefined("the raters of a section never differ")
    return TTest(estimate, sqrt(noise * (1 / raters).sum()) / len(raters), df)


def varies_less(first: TTest, second: TTest) -> bool:
    """Whether the first test's variance is significantly below the second's, by a two-sided F test."""
    ratio = (first.error / second.error) ** 2
    return float(special.fdtr(first.df, second.df, ratio)) < ALPHA / 2


def two_way_df(by_section: float, sections: int, by_rater: float, raters: int) -> float:
    """Satterthwaite's degrees of freedom, between those of the fewer clusters and those of the sections.

    A few raters can agree by chance, and would then earn degrees of freedom that they lack. So their
    variance enters at the upper end of its 95% interval.
    """
    fewest = min(sections, raters) - 1
    if by_section + by_rater < ROUNDING**2:
        return fewest
    at_most = by_rater * (raters - 1) / float(special.chdtri(raters - 1, 1 - ALPHA / 2))
    df = (by_section + at_most) ** 2 / (by_section**2 / (sections - 1) + at_most**2 / (raters - 1))
    return min(max(df, fewest), sections - 1)


def _cluster_variance(influence: Floats, clusters: Codes) -> float:
    sums = np.bincount(clusters, influence)
    return float(sums @ sums) * len(sums) / (len(sums) - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
