import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_cluster

from annotation.stats.comparison import compare
from annotation.stats.order import order_effect, unpaired_order_effect
from annotation.stats.pages import Pages, Undefined
from annotation.stats.planning import Design
from annotation.stats.ttests import cohens_d, holm, mean_test, rater_noise_test, section_test, two_way_df, welch
from benchmarks.significance import false_alarms, simulate

seeds = pytest.mark.parametrize("seed", range(4))


def pages_of(*rows):
    """Rows of (score, system, section, rater), shown in the order of their systems."""
    score, system, section, rater = map(np.array, zip(*rows, strict=True))
    return Pages(score.astype(float), system, section, rater, system)


def test_welch_matches_its_formulas():
    test = welch(np.array([1.0, 2, 3, 6]), np.array([1.0, 1, 4]))
    variance_a = (4 + 1 + 0 + 9) / 3 / 4
    variance_b = (1 + 1 + 4) / 2 / 3
    assert test.t == pytest.approx((3 - 2) / (variance_a + variance_b) ** 0.5)
    assert test.df == pytest.approx((variance_a + variance_b) ** 2 / (variance_a**2 / 3 + variance_b**2 / 2))


@seeds
def test_welch_matches_scipy_and_effect_size_matches_statsmodels(seed):
    rng = np.random.default_rng(seed)
    a = rng.normal(2, 1, 7)
    b = rng.normal(1.5, 0.3, 19)
    ours = welch(a, b)
    theirs = stats.ttest_ind(a, b, equal_var=False)
    assert (ours.t, ours.df, ours.p_two_sided) == pytest.approx((theirs.statistic, theirs.df, theirs.pvalue))
    assert ours.interval() == pytest.approx(theirs.confidence_interval())
    greater = stats.ttest_ind(a, b, equal_var=False, alternative="greater")
    assert ours.p_one_sided == pytest.approx(greater.pvalue)
    hedges_g, _ = effectsize_smd(a.mean(), a.std(ddof=1), 7, b.mean(), b.std(ddof=1), 19)
    assert cohens_d(a, b) * (1 - 3 / (4 * 26 - 9)) == pytest.approx(hedges_g)
    assert mean_test(a).interval(0.9) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval(0.9))


@seeds
def test_section_test_matches_scipys_paired_test(seed):
    pages = simulate(np.random.default_rng(seed), Design(8, 3))
    pages = pages[(pages.section != 2) | (pages.system != 1)]
    means = pd.DataFrame(vars(pages)).pivot_table("score", "section", "system")[[0, 1]].dropna()
    ours = section_test(pages, 0, 1)
    theirs = stats.ttest_rel(means[0], means[1])
    assert (ours.t, ours.df, ours.p_two_sided) == pytest.approx((theirs.statistic, theirs.df, theirs.pvalue))
    assert (ours.sections, ours.clustered_by_rater) == (7, False)


@seeds
def test_clustering_by_rater_matches_statsmodels(seed):
    pages = simulate(np.random.default_rng(seed), Design(12, 3, sections_per_rater=5))
    frame = pd.DataFrame(vars(pages) | {"visit": pages.visits()}).query("system < 2")
    weights = 1 / frame.groupby(["section", "system"]).score.transform("size")
    fit = smf.wls("score ~ C(section) + system", frame, weights=weights).fit()

    def variance(by):
        groups = pd.factorize(frame[by])[0]
        return cov_cluster(fit, groups, use_correction=False)[-1, -1] * (1 + 1 / groups.max())

    section, rater, visit = map(variance, ["section", "rater", "visit"])
    ours = section_test(pages, 0, 1)
    assert ours.estimate == pytest.approx(-fit.params["system"])
    assert ours.error**2 == pytest.approx(max(section, rater, section + rater - visit))
    assert ours.clustered_by_rater
    raters = frame.rater.nunique()
    at_most = rater * (raters - 1) / stats.chi2.ppf(0.025, raters - 1)
    # SciPy's Welch test has Satterthwaite's degrees of freedom for samples with these variances of the mean.
    samples = [
        stats.zscore(np.arange(n), ddof=1) * np.sqrt(n * spread) for n, spread in [(12, section), (raters, at_most)]
    ]
    assert ours.df == pytest.approx(np.clip(stats.ttest_ind(*samples, equal_var=False).df, raters - 1, 11))


def test_few_raters_earn_degrees_of_freedom_only_by_agreeing():
    assert two_way_df(1, 40, 1e-6, 4) == pytest.approx(39)
    assert two_way_df(1e-6, 40, 1, 4) == pytest.approx(3, abs=1e-3)
    assert two_way_df(1, 5, 1, 30) == 4


def test_two_raters_with_strong_tastes_raise_few_false_alarms():
    assert false_alarms(Design(40, 2, 40), 200, taste=0.5)[0] <= 0.06


def test_holm_scales_by_the_tests_left_and_never_falls():
    assert holm([0.04, 0.01, 0.6, 0.035, 0.7]) == pytest.approx([4 * 0.035, 5 * 0.01, 1, 4 * 0.035, 1])
    assert holm([]) == []


@seeds
def test_holm_matches_statsmodels(seed):
    p_values = np.random.default_rng(seed).random(6).round(1) ** 3
    assert holm(p_values.tolist()) == pytest.approx(multipletests(p_values, method="holm")[1])


@seeds
def test_order_effect_matches_statsmodels_anova(seed):
    rng = np.random.default_rng(seed)
    pages = simulate(rng, Design(5, 3, sections_per_rater=2))
    visit = pages.visits()
    position = np.array([rng.permutation(4) for _ in set(visit)])[visit, pages.system]
    pages = Pages(**vars(pages) | {"position": position})
    frame = pd.DataFrame(vars(pages) | {"visit": visit})
    table = anova_lm(smf.ols("score ~ C(visit) + C(system) + C(position)", frame).fit())
    ours = order_effect(pages)
    theirs = table.loc["C(position)"]
    assert (ours.f, ours.df_effect, ours.df_error, ours.p) == pytest.approx(
        (theirs["F"], theirs["df"], table.loc["Residual", "df"], theirs["PR(>F)"])
    )
    one_way = anova_lm(smf.ols("score ~ C(position)", frame).fit()).loc["C(position)"]
    assert unpaired_order_effect(pages).p == pytest.approx(one_way["PR(>F)"])


def crossover(*visits):
    """A visit for each pair of scores. The systems swap places from one visit to the next."""
    score = np.array(visits, float).ravel()
    visit = np.repeat(np.arange(len(visits)), 2)
    position = np.tile([1, 2], len(visits))
    return Pages(score, (visit + position) % 2, visit, visit, position)


def test_both_order_tests_match_sums_of_squares_worked_by_hand():
    pages = crossover((3, 1), (2, 2), (5, 1), (4, 2))

    # First minus second is 2 and 4 in one order of the systems, and 0 and 2 in the other.
    paired = order_effect(pages)
    mean_gap = (3 + 1) / 2
    variance_within_orders = (1 + 1 + 1 + 1) / 2
    assert (paired.f, paired.df_effect, paired.df_error) == pytest.approx(
        (mean_gap**2 / (variance_within_orders / 4), 1, 2)
    )
    assert paired.p == pytest.approx(1 - (8 / (8 + 2)) ** 0.5)  # F(1, 2) has this closed form.

    # The positions' means are 3.5 and 1.5.
    unpaired = unpaired_order_effect(pages)
    between = 8 * 1**2
    within = (0.25 + 2.25 + 2.25 + 0.25) + 4 * 0.25
    assert (unpaired.f, unpaired.df_effect, unpaired.df_error) == pytest.approx((between / (within / 6), 1, 6))


@pytest.mark.parametrize("test", [order_effect, unpaired_order_effect])
@pytest.mark.parametrize("seed", range(10))
def test_positions_with_equal_means_give_p_of_one(test, seed):
    low, middle, high = np.random.default_rng(seed).random(3)
    result = test(crossover((low, high), (low, middle), (high, low), (middle, low)))
    assert result.f >= 0
    assert result.p == pytest.approx(1, abs=1e-6)


def test_one_fixed_order_cannot_show_an_order_effect():
    with pytest.raises(Undefined, match="too few orders"):
        order_effect(simulate(np.random.default_rng(0), Design(5, 3)))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([(3, 0, 0, 0), (1, 1, 0, 0), (2, 0, 0, 1), (1, 1, 0, 1)], "one section"),
        ([(3, 0, 0, 0), (1, 1, 1, 1)], "no section"),
        ([(3, 0, 0, 0), (1, 1, 0, 0), (2, 0, 1, 0), (1, 1, 1, 0)], "one rater"),
        ([(4 / 3, 0, 0, 0), (1, 1, 0, 0), (8 / 3, 0, 1, 1), (7 / 3, 1, 1, 1)], "same gap"),
    ],
)
def test_an_untestable_pair_is_explained_and_never_significant(rows, reason):
    (pair,) = compare(pages_of(*rows)).pairs
    assert reason in pair.why_no_section_test
    assert not pair.significant


def test_constant_scores_have_no_welch_test():
    with pytest.raises(Undefined, match="do not vary"):
        welch(np.full(7, 7 / 3), np.full(9, 0.1))


def test_the_lead_follows_the_sections_when_page_counts_reverse_the_means():
    rows = [(1.5 + s / 99, 0, s, s) for s in range(4)] + [(1, 1, s, s) for s in range(4)]
    rows += [(3, 0, 4, 4)] + [(2.5, 1, 4, rater) for rater in range(4, 30)]
    (pair,) = compare(pages_of(*rows)).pairs
    assert (pair.better.system, pair.lead, pair.significant) == (1, (0, 1), True)


def test_equal_systems_fool_welch_but_not_the_section_test():
    ours, plain_welch, _ = false_alarms(Design(5, 6), 400)
    assert ours <= 0.06 < 0.25 < plain_welch


def with_gaps(sections):
    """A rater for each gap of each section."""
    rows = []
    for section, gaps in enumerate(sections):
        for gap in gaps:
            rater = len(rows)
            rows += [(2 + gap, 0, section, rater), (2, 1, section, rater)]
    return pages_of(*rows)


@pytest.mark.parametrize("sections", range(2, 8))
def test_even_a_plain_gap_gets_no_verdict_below_five_sections(sections):
    (pair,) = compare(with_gaps([[0.9 + n / 1000, 0.8] for n in range(sections)])).pairs
    assert pair.by_section.p_two_sided < 0.001
    assert (pair.significant, pair.deciding_test is not None) == (sections >= 5,) * 2


def test_sections_that_agree_by_chance_give_no_verdict_on_a_gap_within_the_raters_noise():
    (pair,) = compare(with_gaps([[0.54 + n / 5000, -0.46] for n in range(5)])).pairs
    assert pair.by_section.t > 500
    assert (pair.spread_is_a_fluke, pair.significant, pair.deciding_test) == (True, False, None)


@seeds
def test_the_raters_noise_matches_statsmodels(seed):
    rng = np.random.default_rng(seed)
    sections = [rng.normal(0.2, 0.4, raters) for raters in (1, 2, 3, 5, 4)]
    frame = pd.DataFrame([(n, gap) for n, gaps in enumerate(sections) for gap in gaps], columns=["section", "gap"])
    theirs = smf.ols("gap ~ 0 + C(section)", frame).fit().t_test(np.full(5, 1 / 5))
    ours = rater_noise_test(with_gaps(sections), 0, 1, theirs.effect.item())
    assert (ours.error, ours.p_two_sided) == pytest.approx((theirs.sd.item(), theirs.pvalue.item()))
