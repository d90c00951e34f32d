"""Small, seeded versions of `benchmarks.designs` and `benchmarks.looks`."""

from dataclasses import replace

import numpy as np
import pytest

from annotation.stats.comparison import compare
from annotation.stats.planning import Design
from annotation.stats.sequential import Looks
from benchmarks import designs, looks
from benchmarks.simulated_ratings import calibrate, measure, power_of, real_sections, verdicts, who_shows_what


@pytest.fixture(scope="module")
def with_gap():
    return calibrate(who_shows_what(real_sections()), gap=0.2, rounds=8)


def test_the_proposed_design_reaches_its_power_with_a_third_of_the_answers(with_gap):
    gap, spread = measure(with_gap, sections=10_000, seed=1)
    assert (gap, spread.section, spread.noise) == pytest.approx((0.2, 0.32, 0.4), abs=0.02)
    proposed = designs.proposed_design()
    assert power_of(with_gap, proposed, Looks(1, 2), count=200) >= 0.78
    answers = proposed.tasks * designs.work_of_task(real_sections(), is_short=True)[0]
    usual_answers = designs.usual_design().tasks * designs.work_of_task(real_sections(), is_short=False)[0]
    assert answers <= usual_answers / 3


@pytest.mark.parametrize("name", ["Two systems", "Ties: yes or no, 95% yes", "Skewed: 3%, 7% and 90%"])
def test_looking_after_every_section_gives_few_false_verdicts(with_gap, name):
    [case] = [case for case in looks.CASES if case.name == name]
    _, with_looks, by_plain_test = looks.false_verdicts(case, replace(with_gap, advantage=0), count=600)
    assert with_looks <= 0.06  # 5%, and one standard error of so few campaigns
    assert by_plain_test > 2 * with_looks


def test_the_simulations_shortcuts_lose_no_verdict_of_compare(with_gap):
    case = looks.Case("Every look", design=Design(16, 1, overlap=4))
    stops = set()
    for pages, section in looks.campaigns_of(case, replace(with_gap, advantage=2), count=12):
        expected = None
        for last in range(16):
            tasks_done = np.mean(section <= last)
            so_far = Looks(min(tasks_done, (last + 1) / 16), 2)
            [pair] = compare(pages[pages.section <= last], so_far).pairs
            assert verdicts(pages[pages.section <= last], so_far) == [pair.lead] * pair.significant
            if pair.significant and expected is None:
                expected = (tasks_done, [pair.lead])
        assert looks.first_verdict(pages, section, allowing=True) == expected
        stops.add(expected and expected[0])
    assert len(stops) > 2
