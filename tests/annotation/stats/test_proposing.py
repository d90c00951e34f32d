from itertools import product

import numpy as np
import pytest
from scipy import stats

from annotation.stats.planning import Design, Spread, power
from annotation.stats.proposing import Options, best_design_within, cheapest_design, smallest_gap
from annotation.stats.sequential import critical_t

PAPER = Spread(section=0.32, noise=0.4)


def options(most_sections, sections_per_rater=1):
    return Options(0, most_sections, 2, sections_per_rater, cost=lambda design: design.raters)


def every_design(most_sections, sections_per_rater):
    for sections, raters in product(range(5, most_sections + 1), range(1, 9)):
        fewest_overlap = 10 if raters == 1 else 0
        for overlap in range(fewest_overlap, sections if raters < 8 else 1):
            yield Design(sections, raters, sections_per_rater, 2, overlap)


@pytest.mark.parametrize(("most_sections", "difference"), [(12, 0.4), (20, 0.3), (30, 0.45), (12, 0.1)])
def test_the_cheapest_design_is_that_of_an_exhaustive_search(most_sections, difference):
    enough = [design for design in every_design(most_sections, 1) if power(design, PAPER, difference) >= 0.8]
    found = cheapest_design(options(most_sections), PAPER, difference, 0.8)
    assert (found and found.raters) == min((design.raters for design in enough), default=None)


@pytest.mark.parametrize("budget", [10, 23, 60])
def test_a_budget_buys_the_smallest_gap_of_an_exhaustive_search(budget):
    found = best_design_within(options(16), PAPER, budget, 0.8)
    gap = smallest_gap(found, PAPER, 0.8)
    best_power = max(power(design, PAPER, gap) for design in every_design(16, 1) if design.raters <= budget)
    assert found.raters <= budget
    assert best_power == pytest.approx(0.8, abs=1e-4)


def test_a_budget_below_the_smallest_study_buys_nothing():
    assert best_design_within(options(16), PAPER, 9, 0.8) is None


def test_with_sections_to_spare_most_get_one_rater():
    design = cheapest_design(options(500), PAPER, 0.2, 0.8)
    assert (design.raters_per_section, design.overlap) == (1, 10)


def test_the_power_of_a_design_with_overlap_is_that_of_simulated_t_tests():
    raters = np.r_[np.full(15, 2), np.ones(25)]
    spread = np.sqrt(0.32**2 + 0.4**2 / raters)
    gaps = np.random.default_rng(0).normal(0.2, spread, (20_000, 40))
    found = stats.ttest_1samp(gaps, 0, axis=1).statistic > critical_t(0.05, 39, progress=1)
    assert power(Design(40, 1, overlap=15), PAPER, 0.2) == pytest.approx(found.mean(), abs=0.01)
