import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from assignment.learning.correction import (
    DEFAULTS,
    LEVEL_SPREAD,
    Example,
    Outcome,
    Pictures,
    Settings,
    choosiness,
    taste,
)

COUNT = 40
IS_EVEN = np.arange(COUNT) % 2 == 0
EVEN_ONES_TAKEN = [Example(row, 0.3, Outcome.TAKEN if IS_EVEN[row] else Outcome.REJECTED) for row in range(20)]


def pictures_that_differ_in(trait):
    vectors = np.random.default_rng(0).normal(scale=0.1, size=(COUNT, 8)).astype(np.float32)
    vectors[:, 0] += IS_EVEN * (trait == "look")
    captions = [f"Ein {'Vulkan' if even and trait == 'subject' else 'Gletscher'}" for even in IS_EVEN]
    return Pictures(vectors, captions, 7 * IS_EVEN * (trait == "collection"))


@pytest.mark.parametrize("trait", ["look", "subject", "collection"])
def test_unseen_pictures_like_the_taken_ones_rise(trait):
    shifts = taste(pictures_that_differ_in(trait), EVEN_ONES_TAKEN)[20:]
    assert shifts[::2].mean() > 0.2
    assert shifts[1::2].mean() < -0.2


def test_it_is_scikit_learns_ridge_regression():
    pictures = pictures_that_differ_in("look")
    settings = Settings(look_spread=1, subject_spread=0, collection_spread=0, trust=0)
    looks = pictures.vectors - pictures.vectors.mean(axis=0)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True)
    design = np.column_stack([looks[:20], np.full(20, LEVEL_SPREAD)])
    reference = LogisticRegression(fit_intercept=False, tol=1e-8).fit(design, IS_EVEN[:20])
    expected = looks @ reference.coef_[0, :-1]
    assert taste(pictures, EVEN_ONES_TAKEN, settings) == pytest.approx(
        np.clip(expected - expected.mean(), -2, 2), abs=1e-2
    )


def test_the_order_of_pictures_does_not_matter():
    pictures = pictures_that_differ_in("subject")
    backwards = Pictures(*(column[::-1] for column in pictures))
    examples = [example._replace(picture=COUNT - 1 - example.picture) for example in EVEN_ONES_TAKEN]
    assert taste(backwards, examples)[::-1] == pytest.approx(taste(pictures, EVEN_ONES_TAKEN), abs=1e-3)


def test_one_decision_moves_little():
    assert abs(taste(pictures_that_differ_in("look"), EVEN_ONES_TAKEN[:1])).max() < 0.2


def test_pictures_with_no_vector_or_caption_teach_nothing():
    bare = Pictures(np.zeros((COUNT, 0), np.float32), [""] * COUNT, [1] * COUNT)
    assert taste(bare, EVEN_ONES_TAKEN) == pytest.approx(0, abs=1e-6)


def test_rejections_lower_all_chances_and_acceptances_raise_none():
    expected = brentq(lambda shift: 10 * expit(logit(0.4) + shift) + shift / DEFAULTS.choosiness_spread**2, -5, 0)
    assert choosiness([Example(0, 0.4, Outcome.REJECTED)] * 10, 0.1) == pytest.approx(expected, abs=1e-3)
    assert choosiness([Example(0, 0.4, Outcome.TAKEN)] * 10, 0.1) == 0
