import numpy as np
import pytest

from annotation.stats.pages import Pages, Undefined
from annotation.stats.prediction_powered import assisted_test
from annotation.stats.sequential import Looks
from annotation.stats.ttests import section_test
from benchmarks.judges import JUDGES, Design, false_verdicts


def study(rated, further, noise=0.3):
    """People's pages, and a biased judge's gaps on their sections and on further ones."""
    rng = np.random.RandomState(rated)
    truth = rng.normal(0.2, 0.4, rated + further)
    gaps = truth[:rated] + rng.normal(0, 0.2, rated)
    judged = truth + 0.5 + rng.normal(0, noise, rated + further)
    section = np.tile(np.arange(rated), 2)
    pages = Pages(np.concatenate([gaps, np.zeros(rated)]), np.repeat([0, 1], rated), section, section, section * 0)
    return pages, judged[:rated], judged[rated:]


# From `ppi_mean_pointestimate` and `ppi_mean_ci` of ppi-python 0.2.3, whose intervals hold for large samples.
@pytest.mark.parametrize(
    ("size", "estimate", "interval", "wider_by"),
    [
        ((12, 40), 0.15783267300026793, (-0.07620630131821127, 0.39187164731874713), 0.35),
        ((30, 100, 3), 0.2306294680080045, (0.05831015273811141, 0.40294878327789757), 0.12),
        ((400, 2000), 0.19480210862977038, (0.16178394684078584, 0.2278202704187549), 0.01),
    ],
)
def test_it_agrees_with_ppi_python(size, estimate, interval, wider_by):
    pages, predicted, further = study(*size)
    test = assisted_test(pages, 0, 1, predicted, further).test
    assert test.estimate == pytest.approx(estimate)
    assert 1 <= np.ptp(test.interval()) / np.ptp(interval) <= 1 + wider_by


def test_a_constant_bias_changes_nothing():
    pages, predicted, further = study(20, 50)
    fair = assisted_test(pages, 0, 1, predicted, further).test
    biased = assisted_test(pages, 0, 1, predicted + 1, further + 1).test
    assert biased.interval() == pytest.approx(fair.interval())


@pytest.mark.parametrize("factor", [0, -1], ids=["constant", "contrary"])
def test_a_useless_judge_is_ignored(factor):
    pages, predicted, further = study(20, 50)
    assisted = assisted_test(pages, 0, 1, factor * predicted, factor * further)
    people = section_test(pages, 0, 1)
    assert assisted.weight == 0
    assert assisted.test.estimate == people.estimate
    assert assisted.test.p_two_sided > people.p_two_sided


def test_it_allows_for_looks_as_peoples_test_does():
    pages, predicted, further = study(20, 50)
    plain = assisted_test(pages, 0, 1, predicted, further).test
    watched = assisted_test(pages, 0, 1, predicted, further, Looks(progress=0.8, widest_gap=2)).test
    assert np.ptp(watched.interval()) > np.ptp(plain.interval())


@pytest.mark.parametrize("size", [(9, 50), (20, 4)])
def test_small_samples_are_refused(size):
    pages, predicted, further = study(*size)
    with pytest.raises(Undefined, match="fewer than"):
        assisted_test(pages, 0, 1, predicted, further)


def test_a_biased_judge_brings_no_false_verdicts():
    shares = false_verdicts(Design(20, 4), JUDGES["biased in a tenth of sections"], studies=400)
    assert shares["assisted"] <= 0.05 and shares["judge_alone"] > 0.9
