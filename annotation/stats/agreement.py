"""How far raters agree. A unit is one thing judged: a picture, a sentence or a word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.stats.pages import ROUNDING, Codes, Floats, Undefined, group_means, renumber

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 100
SEED = 0

Weights = NDArray[np.int64]


@dataclass(frozen=True)
class Labels:
    """One row for each rater's label on a unit. Category codes rise with the scale, if any."""

    unit: Codes
    rater: Codes
    category: Codes

    def counts(self) -> Floats:
        """(units, categories): how many raters put each unit, in the order of their codes, in each category used."""
        unit = renumber(self.unit)
        category = renumber(self.category)
        counts = np.zeros((unit.max(initial=-1) + 1, category.max(initial=-1) + 1))
        np.add.at(counts, (unit, category), 1)
        return counts


@dataclass(frozen=True)
class Agreement:
    """Alpha and kappa are None where everyone always chose one category: so would chance."""

    units: int
    pairwise: float
    unanimous: float
    alpha: float | None
    interval: tuple[float, float] | None
    kappa: float | None


@dataclass(frozen=True)
class RaterAgreement:
    shared: int  # units that somebody else judged too
    agreement: float  # the chance that another rater of the unit gave the same label
    leniency: float  # their mean score, minus that of the others
    correlation: float | None


def agreement(counts: Floats, ordinal: bool = False, clusters: Codes | None = None) -> Agreement:
    """Krippendorff's alpha with a 95% bootstrap interval, Fleiss' kappa and plain agreement.

    `counts` is (units, categories), as `Labels.counts` gives it. Nominal units that depend on each
    other, such as a paragraph's words, can share a cluster and are then resampled together.
    """
    shared = counts.sum(axis=1) > 1
    if not shared.any():
        raise Undefined("no two raters judged the same thing")
    counts = counts[shared]
    raters = counts.sum(axis=1)  # (units,)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))  # (units,): a share of its pairs of raters
    pairwise = float(agreeing.mean())
    unanimous = float((agreeing == 1).mean())
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Agreement(len(counts), pairwise, unanimous, alpha=None, interval=None, kappa=None)

    disagreement = raters * (1 - agreeing)
    rows = np.column_stack([counts, disagreement])
    if clusters is not None and not ordinal:
        cluster = renumber(clusters[shared])
        rows = np.column_stack([np.bincount(cluster, column) for column in rows.T])
    patterns, times_seen = np.unique(rows, axis=0, return_counts=True)
    alpha = float(_alphas(times_seen[None], patterns, ordinal)[0])
    interval = _bootstrap_interval(times_seen, patterns, ordinal) if len(rows) > 1 else None

    category_shares = (counts / raters[:, None]).mean(axis=0)
    by_chance = float(np.square(category_shares).sum())
    kappa = (pairwise - by_chance) / (1 - by_chance)
    return Agreement(len(counts), pairwise, unanimous, alpha, interval, kappa)


def _bootstrap_interval(times_seen: Weights, patterns: Floats, ordinal: bool) -> tuple[float, float]:
    """Few answer patterns exist, so drawing how often each occurs costs little at any size."""
    rng = np.random.default_rng(SEED)
    total = times_seen.sum()
    alphas = []
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        weights = rng.multinomial(total, times_seen / total, RESAMPLES_AT_ONCE)
        alphas.append(_alphas(weights, patterns, ordinal))
    low, high = np.nanquantile(alphas, [0.025, 0.975])
    return float(low), float(high)


def _alphas(weights: Weights, patterns: Floats, ordinal: bool) -> Floats:
    """Alpha for each resample; NaN where one category is left.

    `weights` is (resamples, patterns): how often each pattern occurs. `patterns` is
    (patterns, categories + 1): a unit's counts, and then its nominal disagreement.
    """
    counts = patterns[:, :-1]
    totals = weights @ counts  # (resamples, categories)
    labels = totals.sum(axis=1)  # (resamples,)
    if ordinal:  # Krippendorff's ordinal distance is the squared difference of mid-ranks.
        ranks = totals.cumsum(axis=1) - totals / 2
        raters = counts.sum(axis=1)
        within_unit = (raters * (ranks**2 @ counts.T) - (ranks @ counts.T) ** 2) / (raters - 1)
        observed = (weights * within_unit).sum(axis=1)
        expected = labels * (totals * ranks**2).sum(axis=1) - (totals * ranks).sum(axis=1) ** 2
    else:
        observed = weights @ patterns[:, -1]
        expected = labels**2 - (totals**2).sum(axis=1)
    is_defined = np.count_nonzero(totals, axis=1) > 1
    return 1 - (labels - 1) * observed / np.where(is_defined, expected, np.nan)


def against_the_rest(labels: Labels, scores: Floats) -> dict[int, RaterAgreement]:
    """Each rater, by code, beside the others on the same units. Raters who share none are left out."""
    unit = renumber(labels.unit)
    counts = labels.counts()

    # For each label: the other raters of its unit, those of them who agree, and the sum of their scores.
    others = counts.sum(axis=1)[unit] - 1
    others_agreeing = counts[unit, renumber(labels.category)] - 1
    others_total = np.bincount(unit, scores)[unit] - scores

    shared = others > 0
    rater = labels.rater[shared]
    own_scores = scores[shared]
    rest_scores = others_total[shared] / others[shared]

    # From here on, arrays are indexed by the rater's code.
    share_agreeing = group_means(rater, others_agreeing[shared] / others[shared])
    own_mean = group_means(rater, own_scores)
    rest_mean = group_means(rater, rest_scores)
    own_deviation = own_scores - own_mean[rater]
    rest_deviation = rest_scores - rest_mean[rater]
    covariance = np.bincount(rater, own_deviation * rest_deviation)
    spread = np.sqrt(np.bincount(rater, own_deviation**2) * np.bincount(rater, rest_deviation**2))
    shared_units = np.bincount(rater)

    results = {}
    for code in np.unique(rater).tolist():
        results[code] = RaterAgreement(
            shared=int(shared_units[code]),
            agreement=float(share_agreeing[code]),
            leniency=float(own_mean[code] - rest_mean[code]),
            correlation=float(covariance[code] / spread[code]) if spread[code] > ROUNDING else None,
        )
    return results
