import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import somersd

from retrieval.refitting.regression import refitted, share_in_order

SHIPPED = np.array([1.0, 0.0, 0.5, -3.0])


def features_of(count):
    return np.column_stack([np.random.default_rng(0).normal(size=(count, 3)), np.ones(count)])


def test_many_ratings_move_the_weights_and_few_hardly_do():
    liked = np.array([1.0, 0.8, 0.5, 0.0])
    many = features_of(3000)
    weights = refitted(many, expit(many @ liked), SHIPPED)
    assert weights[:3] / weights[0] == pytest.approx(liked[:3], abs=0.03)
    assert 0 < refitted(many[:6], expit(many[:6] @ liked), SHIPPED)[1] < 0.3


def test_lenient_and_mild_raters_who_agree_on_the_order_change_nothing():
    features = features_of(300)
    fits = expit(0.5 * features @ SHIPPED + 2.5)
    assert refitted(features, fits, SHIPPED) == pytest.approx(SHIPPED, abs=0.01)


def test_no_weight_changes_its_sign():
    features = features_of(3000)
    assert refitted(features, expit(features @ [1, 0, -2, 0]), SHIPPED)[2] == pytest.approx(0)


def test_the_share_in_order_follows_from_somers_d():
    scores, fits = np.random.default_rng(1).integers(4, size=(2, 30))
    assert share_in_order(scores, fits) == pytest.approx((somersd(fits, scores).statistic + 1) / 2)
