import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import fleiss_kappa

from annotation.stats.agreement import Labels, against_the_rest, agreement
from annotation.stats.pages import Undefined

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, 0 is missing.
WORKED_EXAMPLE = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3],
    [0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0],
]


def labels_of(table):
    rater, unit = np.nonzero(table)
    return Labels(unit, rater, np.array(table)[rater, unit])


def noisy_counts(units):
    rng = np.random.default_rng(0)
    return rng.multinomial(3, rng.dirichlet([0.5] * 3, units)).astype(float)


@pytest.mark.parametrize(("ordinal", "published"), [(False, 0.743), (True, 0.815)])
def test_alpha_matches_krippendorffs_worked_example(ordinal, published):
    result = agreement(labels_of(WORKED_EXAMPLE).counts(), ordinal)
    assert result.alpha == pytest.approx(published, abs=5e-4)
    assert (result.units, result.unanimous) == (11, 8 / 11)
    assert result.pairwise == pytest.approx((8 + 3 / 6 + 0 + 3 / 6) / 11)


def test_kappa_matches_statsmodels():
    counts = noisy_counts(50)
    assert agreement(counts).kappa == pytest.approx(fleiss_kappa(counts))


def test_interval_matches_scipys_bootstrap():
    counts = noisy_counts(80)

    def alpha(units):  # With complete nominal data, alpha follows from kappa.
        return 1 - (1 - fleiss_kappa(counts[units])) * (240 - 1) / 240

    theirs = stats.bootstrap([np.arange(80)], alpha, n_resamples=2000, method="percentile", rng=1)
    assert agreement(counts).interval == pytest.approx(theirs.confidence_interval, abs=0.02)


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    counts = noisy_counts(40)
    copies = agreement(np.repeat(counts, 10, axis=0), clusters=np.repeat(np.arange(40), 10))
    assert copies.interval == pytest.approx(agreement(counts).interval, abs=0.02)


def test_raters_who_share_no_item_have_undefined_agreement():
    labels = labels_of([[1, 0], [0, 1]])
    with pytest.raises(Undefined, match="no two raters"):
        agreement(labels.counts())
    assert against_the_rest(labels, np.ones(2)) == {}


def test_one_category_gives_no_chance_corrected_figure():
    result = agreement(labels_of([[1, 1], [1, 1]]).counts())
    assert (result.pairwise, result.alpha, result.kappa) == (1, None, None)


def test_each_rater_against_the_rest_matches_a_loop_and_numpy():
    labels = labels_of(WORKED_EXAMPLE)
    results = against_the_rest(labels, labels.category.astype(float))
    for rater, own in enumerate(WORKED_EXAMPLE):
        rest = [column[column > 0] for column in np.delete(WORKED_EXAMPLE, rater, axis=0).T]
        shared = [(mine, o) for mine, o in zip(own, rest, strict=True) if mine and len(o)]
        x, y = np.array([(mine, others.mean()) for mine, others in shared]).T
        matches = np.mean([(others == mine).mean() for mine, others in shared])
        assert list(vars(results[rater]).values()) == pytest.approx(
            [len(shared), matches, (x - y).mean(), np.corrcoef(x, y)[0, 1]]
        )
