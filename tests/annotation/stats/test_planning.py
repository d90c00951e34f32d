from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from annotation.stats.pages import Pages, Undefined
from annotation.stats.planning import Design, Spread, pilot_spread, power, sections_needed
from annotation.stats.sequential import critical_t


def pilot(design, spread):
    rng = np.random.default_rng(0)
    section = np.repeat(np.arange(design.sections), design.raters_per_section)
    rater = rng.permutation(design.tasks) % design.raters
    gap = (
        rng.normal(0, spread.section, design.sections)[section]
        + rng.normal(0, spread.taste, design.raters)[rater]
        + rng.normal(0, spread.noise, design.tasks)
    )
    system = np.repeat([0, 1], design.tasks)
    return Pages(np.r_[gap, 0 * gap], system, np.tile(section, 2), np.tile(rater, 2), system)


def test_power_and_size_match_statsmodels():
    design = Design(20, 4, systems=4)
    spread = Spread(section=0.3, noise=0.8)
    last_look_alpha = 2 * stats.t.sf(critical_t(0.05 / 6, 19, progress=1), 19)
    assert 0.7 < last_look_alpha / (0.05 / 6) < 0.8
    reference = {"effect_size": 0.25 / 0.5, "alpha": last_look_alpha}
    assert power(design, spread, 0.25) == pytest.approx(TTestPower().power(nobs=20, **reference), abs=1e-4)
    assert sections_needed(design, spread, 0.25, 0.8) == replace(
        design, sections=np.ceil(TTestPower().solve_power(power=0.8, **reference))
    )


def test_power_rises_with_sections_at_any_difference():
    for difference in 0.01, 0.3, 2, 100:
        powers = [power(Design(n, 3), Spread(0.2, 0.4), difference) for n in range(1, 3000, 7)]
        assert (np.diff(powers) > -1e-9).all()


def test_the_last_few_sections_need_a_whole_team():
    assert [Design(25, 3, each).raters for each in (1, 10, 25, 1000)] == [75, 9, 3, 3]


def test_a_vanishing_difference_is_refused():
    with pytest.raises(Undefined, match="1,000 sections"):
        sections_needed(Design(2, 3), Spread(1, 1), 1e-5, 0.8)


@pytest.mark.parametrize(
    ("design", "spread"),
    [
        (Design(4000, 3), Spread(0.3, 0.5)),
        (Design(4000, 3, sections_per_rater=6), Spread(0.3, 0.5, 0.2)),
        (Design(4000, 1), Spread(0.4, 0)),
    ],
)
def test_a_pilot_recovers_the_spread_that_made_it(design, spread):
    assert vars(pilot_spread(pilot(design, spread), [(0, 1)])) == pytest.approx(vars(spread), abs=0.02)


def test_a_pilot_of_one_section_shows_no_spread():
    with pytest.raises(Undefined, match="two sections"):
        pilot_spread(pilot(Design(1, 5), Spread(1, 1)), [(0, 1)])


def test_no_design_has_too_few_sections_for_a_verdict():
    assert power(Design(4, 3), Spread(0.1, 0.1), 2) == 0
    assert sections_needed(Design(2, 3), Spread(0.1, 0.1), 2, 0.8).sections == 5


@pytest.mark.parametrize("taste", [0, 0.1, 0.3])
def test_tireless_raters_are_not_the_answer_to_strong_tastes(taste):
    planned = sections_needed(Design(0, 2, sections_per_rater=100_000, systems=4), Spread(0.32, 0.4, taste), 0.3, 0.8)
    assert planned.sections < 300 and planned.tasks / planned.raters <= 20
