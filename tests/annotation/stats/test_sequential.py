from math import inf, sqrt

import numpy as np
import pytest
from scipy import integrate, stats

from annotation.stats.comparison import compare
from annotation.stats.pages import Pages
from annotation.stats.sequential import Looks, allow_for_looks, critical_t, line_p, mixture_p
from annotation.stats.ttests import SectionTest, section_test


def looked_at(t, df, progress, widest_gap=inf):
    test = SectionTest(t * 0.1, 0.1, df, df + 1, df + 1, clustered_by_rater=False)
    return allow_for_looks(test, Looks(progress, widest_gap))


def pages_of(gaps, rater):
    section = np.arange(len(gaps))
    system = np.repeat([0, 1], len(gaps))
    return Pages(np.r_[gaps, 0 * gaps], system, np.tile(section, 2), np.tile(rater, 2), system)


@pytest.mark.parametrize(("t", "sections"), [(0.5, 6), (3, 12), (4.5, 40)])
def test_the_mixture_is_the_integral_of_noncentral_t_densities(t, sections):
    def weighted_density(effect):
        return stats.nct.pdf(t, sections - 1, effect * sqrt(sections)) * stats.norm.pdf(effect)

    bayes_factor = integrate.quad(weighted_density, -2.5, 3)[0] / stats.t.pdf(t, sections - 1)
    assert mixture_p(t, sections - 1) == pytest.approx(1 / bayes_factor, rel=1e-3)


def test_the_lines_p_is_the_share_of_random_walks_that_cross_it():
    steps = 1000
    walks = np.random.default_rng(0).standard_normal((10_000, steps), np.float32).cumsum(axis=1) / sqrt(steps)
    line = 1.7 * (3 - 2 * np.arange(1, steps + 1) / steps)
    crossed = (abs(walks) >= line).any(axis=1).mean()
    assert line_p(2 * stats.norm.sf(1.7), progress=1) == pytest.approx(crossed, abs=0.008)
    halfway = 1.7 * 2 / sqrt(0.5)
    assert line_p(2 * stats.norm.sf(halfway), progress=0.5) == pytest.approx(line_p(2 * stats.norm.sf(1.7), 1))


def test_an_interval_leaves_out_zero_just_when_p_is_under_its_level():
    rng = np.random.default_rng(1)
    for _ in range(500):
        test = looked_at(rng.normal(0, 5), int(rng.integers(1, 200)), rng.choice([0, 1, rng.random()]))
        low, high = test.interval()
        assert (test.p_two_sided < 0.05) == (low > 0 or high < 0)
        assert test.p_single_look <= test.p_two_sided <= 1


def test_the_test_eases_towards_the_planned_end_where_it_is_nearly_the_plain_one():
    bounds = [critical_t(0.05, 59, progress) for progress in np.linspace(0, 1, 101)]
    assert (np.diff(bounds) <= 0).all()
    assert 2 * stats.t.sf(bounds[-1], 59) == pytest.approx(0.037, abs=0.001)


def test_an_interval_that_rules_out_nothing_is_the_whole_scale():
    assert looked_at(t=8, df=4, progress=0.02, widest_gap=2).interval() == (-2, 2)


def test_without_looks_the_test_is_the_plain_paired_one():
    gaps = np.random.default_rng(2).normal(0.3, 0.5, 20)
    [pair] = compare(pages_of(gaps, np.arange(20))).pairs
    assert pair.p_holm == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)


def test_weighing_raters_changes_nothing_if_they_did_equal_shares():
    pages = pages_of(np.random.default_rng(3).normal(0, 1, 24), np.arange(24) % 4)
    assert vars(section_test(pages, 0, 1, weigh_raters=True)) == pytest.approx(vars(section_test(pages, 0, 1)))


def test_one_keen_raters_taste_does_not_pass_for_a_gap():
    rng = np.random.default_rng(4)
    rater = np.r_[np.zeros(45, int), np.arange(1, 16)]
    weighed = []
    unweighed = []
    for _ in range(400):
        pages = pages_of(rng.normal(0, 0.3, 16)[rater] + rng.normal(0, 0.4, 60), rater)
        weighed.append(section_test(pages, 0, 1, weigh_raters=True).p_two_sided < 0.05)
        unweighed.append(section_test(pages, 0, 1).p_two_sided < 0.05)
    assert np.mean(weighed) <= 0.05 < np.mean(unweighed)
