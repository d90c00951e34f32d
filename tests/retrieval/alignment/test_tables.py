from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from retrieval.alignment.articles import Article, ArticlePicture, Sentence, merge
from retrieval.alignment.metrics import mean_interval, share_below, share_interval, top_k
from retrieval.alignment.tables import measure

CANDIDATE = st.tuples(st.sampled_from([0.0, 1.0, 2.0, np.nan]), st.booleans(), st.booleans())


@given(st.lists(CANDIDATE, max_size=5), st.sampled_from([0.0, 1.0, np.nan]), st.integers(1, 5))
def test_hits_and_chance_agree_with_trying_every_order(others, score, k):
    candidates = [(score, True, True), *others]
    orders = list(permutations((np.nan_to_num(s, nan=-9), right) for s, right, allowed in candidates if allowed))
    hit = np.mean([any(right for _, right in sorted(order, key=lambda one: -one[0])[:k]) for order in orders])
    chance = np.mean([any(right for _, right in order[:k]) for order in orders])
    found = top_k(*(np.array([column]) for column in zip(*candidates, strict=True)), k)
    assert np.ravel(found) == pytest.approx([hit, chance])


def test_the_auc_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores = rng.integers(8, size=200).astype(float)
    matched = rng.random(200) < 0.3
    assert share_below(scores[matched], scores[~matched]).mean() == pytest.approx(roc_auc_score(matched, scores))


def test_intervals_agree_with_scipy_and_widen_when_articles_differ():
    values = np.random.default_rng(0).normal(size=40)
    by_article = stats.ttest_1samp(values.reshape(8, 5).mean(axis=1), 0).confidence_interval()
    assert mean_interval(values, np.repeat(range(8), 5)) == pytest.approx(by_article)
    hits = np.repeat([1.0, 0.0], [300, 200])
    wilson = stats.binomtest(300, 500).proportion_ci(method="wilson")
    assert share_interval(hits, np.arange(500)) == pytest.approx(wilson, abs=1e-3)
    assert np.ptp(share_interval(hits, np.repeat(range(10), 50))) > 4 * np.ptp(wilson)
    assert share_interval(np.ones(5), np.arange(5))[0] < 0.6


# Two paragraphs. The first was shown with x and y, the second with z; b and d match nothing.
SCORES = {
    "a": [5, 1, 9, 0],
    "b": [6, 2, 0, 0],
    "c": [1, 3, 0, 0],
    "d": [0, 0, 1, 0],
    "e": [0, 0, 4, 7],
    "f": [0, 8, 0, 6],
}


def score(article):
    return np.array([[SCORES[text]["xyzw".index(image)] for image in article.images] for text in article.texts], float)


def cells(judged):
    first = Article(
        "First",
        [Sentence(text, *divmod(at, 3)) for at, text in enumerate("abcde")],
        [ArticlePicture(image) for image in "xyz"],
        matched={(0, 0), (2, 1), (4, 2)},
        shown={(s, p) for s in range(5) for p in range(3) if judged and (s < 3) == (p < 2)},
    )
    second = Article("Second", [Sentence("f", 0, 0)], [ArticlePicture("w")], {(0, 0)}, {(0, 0)} if judged else set())
    return {(c.direction, c.measure, c.level, c.sentences): c for c in measure([first, second], score)}


@pytest.mark.parametrize(
    ("key", "value", "chance", "candidates"),
    [
        (("sentence to image", "top-1", "paragraph", "matched"), 1, 3 / 4, 6 / 4),
        (("sentence to image", "top-1", "article", "matched"), 3 / 4, 2 / 4, 10 / 4),
        (("sentence to image", "top-1", "article", "all"), 5 / 6, (4 / 3 + 2 / 3 + 1) / 6, 16 / 6),
        (("sentence to image", "top-1", "entire set", "matched"), 1 / 4, 1 / 4, 4),
        (("image to sentence", "top-1", "paragraph", "matched"), 1, 3 / 4, 6 / 4),
        (("image to sentence", "top-1", "paragraph", "all"), 3 / 4, (2 / 3 + 1 / 2 + 1) / 4, 9 / 4),
        (("image to sentence", "top-1", "article", "all"), 2 / 4, (3 / 5 + 1) / 4, 4),
        (("image to sentence", "top-1", "entire set", "all"), 0, 1 / 6, 6),
        (("image to sentence", "top-5", "entire set", "all"), 1, 5 / 6, 6),
        (("sentence to image", "similarity", "paired", "matched"), 18 / 4, (15 / 3 + 4 / 3 + 4 / 3 + 6) / 4, 1),
        (("sentence to image", "similarity", "paired", "unmatched"), (4 + 1) / 2, (8 / 3 + 1 / 3) / 2, 3 / 2),
        (("image to sentence", "similarity", "article", "unmatched"), (3 + 1 + 0.5) / 3, (12 + 6 + 14) / 15, 2),
        (("matched or not", "AUC", "article", "all"), (1 + 0.5 + 0.5 + 0.75) / 4, 0.5, 2),
    ],
)
def test_cells_worked_out_on_paper(key, value, chance, candidates):
    cell = cells(judged=True)[key]
    assert (cell.value, cell.chance, cell.candidates) == pytest.approx((value, chance, candidates))
    assert cell.low <= cell.value <= cell.high


def test_citations_have_no_paragraph_level_and_score_no_unmatched_sentence():
    keys = cells(judged=False)
    assert {level for _, _, level, _ in keys} == {"paired", "article", "entire set"}
    assert ("sentence to image", "top-1", "article", "all") not in keys


def test_a_picture_of_two_articles_is_one_candidate():
    one = Article("", [Sentence("a", 7, 0)], [ArticlePicture("x")], {(0, 0)})
    other = Article("", [Sentence("b", 7, 0)], [ArticlePicture("y"), ArticlePicture("x")], {(0, 1)})
    whole = merge([one, other])
    assert (whole.images, whole.matched) == (["x", "y"], {(0, 0), (1, 0)})
    assert len({sentence.paragraph for sentence in whole.sentences}) == 2
