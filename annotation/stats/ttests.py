"""Welch's test, as the paper reports it, and the test by section, which decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import special

from annotation.stats.pages import ROUNDING, Codes, Floats, Mask, Pages, Undefined, deviations, group_means, renumber

ALPHA = 0.05
# Fewer give no verdict. `python -m benchmarks.few_sections` measures why.
FEWEST_SECTIONS = 5


@dataclass(frozen=True)
class TTest:
    estimate: float
    error: float  # the estimate's standard error
    df: float

    @property
    def t(self) -> float:
        return self.estimate / self.error

    @property
    def p_one_sided(self) -> float:
        return float(special.stdtr(self.df, -self.t))

    @property
    def p_single_look(self) -> float:
        """Two-sided, for data that is tested once."""
        return 2 * float(special.stdtr(self.df, -abs(self.t)))

    @property
    def p_two_sided(self) -> float:
        return self.p_single_look

    def interval(self, level: float = 1 - ALPHA) -> tuple[float, float]:
        margin = float(special.stdtrit(self.df, (1 + level) / 2)) * self.error
        return self.estimate - margin, self.estimate + margin


@dataclass(frozen=True)
class SectionTest(TTest):
    sections: int
    raters: int
    clustered_by_rater: bool


def mean_test(values: Floats) -> TTest:
    """One-sample t-test of the mean against zero."""
    if len(values) < 2:
        raise Undefined("one page gives no interval")
    return TTest(float(values.mean()), sqrt(values.var(ddof=1) / len(values)), len(values) - 1)


def welch(a: Floats, b: Floats) -> TTest:
    """Welch's t-test of the mean of a minus that of b."""
    # SciPy's `ttest_ind` takes twenty times as long, which simulations would feel.
    from statsmodels.stats.weightstats import CompareMeans

    if min(len(a), len(b)) < 2:
        raise Undefined("each system needs at least two scored pages")
    means = CompareMeans.from_data(a, b)
    error = float(means.std_meandiff_separatevar)
    if error < ROUNDING:
        raise Undefined("the scores do not vary, so there is no spread to test against")
    return TTest(float(a.mean() - b.mean()), error, float(means.dof_satt()))


def cohens_d(a: Floats, b: Floats) -> float:
    """The difference in pooled standard deviations. Defined wherever Welch's test is."""
    pooled = (a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2)
    return float(a.mean() - b.mean()) / sqrt(pooled)


def section_test(pages: Pages, a: int, b: int, *, weigh_raters: bool = False) -> SectionTest:
    """Paired t-test of a minus b on section means, clustered by rater too where raters span them.

    The two-way variance is that of Cameron, Gelbach and Miller (2011). With few clusters it can
    fall below either one-way variance, even below zero, so the largest of the three is used.
    With `weigh_raters`, it allows for raters who did unequal shares of the work.
    """
    pages = _pages_of_shared_sections(pages, a, b)
    section = renumber(pages.section)
    rater = renumber(pages.rater)
    visit = pages.visits()
    sections = int(section.max()) + 1
    raters = int(rater.max()) + 1
    estimate, influence = _mean_gap(pages.score, section, pages.system == b)

    by_section = _cluster_variance(influence, section)
    variance = by_section
    df = sections - 1.0
    raters_span_sections = bool(visit.max() + 1 > raters)
    if raters_span_sections:
        if raters == 1:
            raise Undefined("one rater is too few to tell")
        by_rater = _cluster_variance(influence, rater)
        effective_raters = float(raters)
        if weigh_raters:
            shares = _shares_of_raters(section, rater)
            by_rater = _unequal_cluster_variance(influence, rater, shares)
            effective_raters = max(1 / float(shares @ shares), 2)
        two_way = by_section + by_rater - _cluster_variance(influence, visit)
        variance = max(by_section, by_rater, two_way)
        df = two_way_df(by_section, sections, by_rater, effective_raters)
    if variance < ROUNDING**2 and abs(estimate) < ROUNDING:
        raise Undefined("they score exactly the same in every section, so there is no spread to test against")
    if variance < ROUNDING**2:
        raise Undefined("every section shows the same gap, so there is no spread to test against")
    return SectionTest(estimate, sqrt(variance), df, sections, raters, clustered_by_rater=raters_span_sections)


def _pages_of_shared_sections(pages: Pages, a: int, b: int) -> Pages:
    """The pages of systems a and b, in the sections that have scores for both."""
    is_a = pages.system == a
    is_b = pages.system == b
    shared = np.intersect1d(pages.section[is_a], pages.section[is_b])
    if len(shared) == 0:
        raise Undefined("no section has scores for both")
    if len(shared) == 1:
        raise Undefined("one section is too few to tell")
    return pages[np.isin(pages.section, shared) & (is_a | is_b)]


def _mean_gap(scores: Floats, section: Codes, is_b: Mask) -> tuple[float, Floats]:
    """The mean over sections of a minus b, and each page's share of that estimate's error.

    Summed by section, the shares give the paired t-test.
    """
    cell = 2 * section + is_b
    means = group_means(cell, scores).reshape(-1, 2)  # (sections, 2): a, then b
    estimate = float((means[:, 0] - means[:, 1]).mean())
    sign = np.where(is_b, -1, 1)
    residual = sign * (scores - means.mean(axis=1)[section]) - estimate / 2
    pages_in_cell = np.bincount(cell)[cell]
    return estimate, residual / (pages_in_cell * len(means))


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
    noise = float(np.square(deviations(section, gaps)).sum()) / df
    if noise < ROUNDING**2:
        raise Undefined("the raters of a section never differ")
    return TTest(estimate, sqrt(noise * (1 / raters).sum()) / len(raters), df)


def varies_less(first: TTest, second: TTest) -> bool:
    """Whether the first test's variance is significantly below the second's, by a two-sided F test."""
    ratio = (first.error / second.error) ** 2
    return float(special.fdtr(first.df, second.df, ratio)) < ALPHA / 2


def two_way_df(by_section: float, sections: int, by_rater: float, raters: float) -> float:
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
    """The estimate's variance, if pages are independent only between these clusters."""
    sums = np.bincount(clusters, influence)
    return float(sums @ sums) * len(sums) / (len(sums) - 1)


def _shares_of_raters(section: Codes, rater: Codes) -> Floats:
    """Each rater's weight in the mean over sections. They sum to one."""
    pages_in_section = np.bincount(section)
    return np.bincount(rater, 1 / pages_in_section[section]) / len(pages_in_section)


def _unequal_cluster_variance(influence: Floats, clusters: Codes, shares: Floats) -> float:
    """As `_cluster_variance`, which it equals for equal shares.

    A large cluster pulls the mean towards itself and so hides its own deviation, by the factor undone here.
    """
    sums = np.bincount(clusters, influence)
    shrinkage = 1 - 2 * shares + shares @ shares
    return float((sums**2 / shrinkage).sum())


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given.

    statsmodels' `multipletests` gives the same, but collects all garbage on every call. That takes
    longer than the whole results page.
    """
    smallest_first = np.argsort(p_values)
    tests_left = np.arange(len(p_values), 0, -1)
    scaled = np.asarray(p_values)[smallest_first] * tests_left
    adjusted = np.empty(len(p_values))
    adjusted[smallest_first] = np.maximum.accumulate(scaled)
    return np.minimum(adjusted, 1).tolist()
