import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import bootstrap

from retrieval.encoders.arrays import top, unit
from retrieval.ranking import softmax as blocks
from retrieval.ranking.clusters import cluster, round_robin
from retrieval.ranking.metrics import estimate, gold_ranks, subsection_metrics


def random_vectors(count, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(count, 16))).astype(np.float32)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=6), st.integers(1, 30), st.integers(1, 2000))
def test_blocks_of_any_size_give_the_full_softmax(sizes, pictures, block_bytes):
    queries = random_vectors(sum(sizes))
    images = random_vectors(pictures, 1)
    expected = softmax(112 * queries.astype(float) @ images.T, axis=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        scored = blocks.BankSoftmax(queries, images, 112)
        sums = list(scored.sums(sizes))

    np.testing.assert_allclose(sums, [rows.sum(0) for rows in np.split(expected, np.cumsum(sizes)[:-1])], atol=1e-4)
    np.testing.assert_allclose(scored.sim(slice(None), np.arange(pictures)), expected, atol=1e-4)
    assert scored.best[:, 0].tolist() == expected.argmax(axis=1).tolist()


def test_clusters_take_turns_and_name_no_picture_twice():
    scores = round_robin([np.array([9, 8, 1, 2, 0]), np.array([8, 1, 0, 2, 9])])
    assert top(scores, 5).tolist() == [0, 4, 1, 3, 2]


def test_k_means_finds_ten_clear_clusters_and_copes_with_fewer_concepts():
    centres = random_vectors(10)
    found = cluster(np.tile(centres, (2, 1)) + random_vectors(20, 1) / 1000)

    assert [rows.tolist() for rows in found] == [[at, at + 10] for at in range(10)]
    assert [rows.tolist() for rows in cluster(centres[:2])] == [[0], [1]]
    assert [len(rows) for rows in cluster(np.tile(centres[0], (12, 1)))] == [12]


def test_metrics_of_a_worked_example():
    scores = np.array([0.5, 0.9, 0.5, 0.1, 0.7, 0.3, 0.2])
    ranks = gold_ranks(scores, [3, 4, 2, 4])

    assert ranks == [2, 4, 7]
    assert subsection_metrics(ranks) == pytest.approx(
        {"p_at_1": 0, "p_at_5": 40, "p_at_20": 15, "p_at_100": 3, "p_at_r": 100 / 3}
        | {"r_at_1": 0, "r_at_5": 200 / 3, "r_at_20": 100, "r_at_100": 100, "r_at_r": 100 / 3}
        | {"mrr": 50, "gold_rank": 13 / 3}
    )


def test_the_interval_resamples_sections_as_scipy_does():
    generator = np.random.default_rng(1)
    sections = generator.integers(30, size=200)
    values = generator.normal(size=30)[sections] + generator.normal(size=200)
    totals = (np.bincount(sections, values), np.bincount(sections))
    expected = bootstrap(
        totals, lambda a, b, axis: a.sum(axis) / b.sum(axis), paired=True, method="percentile", rng=0
    ).confidence_interval

    assert estimate(values, sections.tolist()) == pytest.approx((values.mean(), *expected), abs=0.04)
    assert estimate([1, 0], ["only", "only"]) == (0.5, None, None)
