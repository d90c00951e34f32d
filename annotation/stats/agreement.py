"""How far raters agree. A unit is one thing judged: a picture, a sentence or a word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.stats.pages import ROUNDING, Codes, Floats, Undefined, group_means, renumber

RESAMPLES, BATCH = 1000, 100
SEED = 0


@dataclass(frozen=True)
class Labels:
    """One row for each rater's label on a unit. Category codes rise with the scale, if any."""

    unit: Codes
    rater: Codes
    category: Codes

    def counts(self) -> Floats:
        """How many raters put each unit, in the order of their codes, in each category used."""
        unit, category = renumber(self.unit), renumber(self.category)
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
    shared: int
    agreement: float
    leniency: float
    correlation: float | None


def agreement(counts: Floats, ordinal: bool = False, clusters: Codes | None = None) -> Agreement:
    """Krippendorff's alpha with a 95% bootstrap interval, Fleiss' kappa and plain agreement.

    Nominal units that depend on each other, such as a paragraph's words, can share a cluster
    and are then resampled together.
    """
    shared = counts.sum(axis=1) > 1
    if not shared.any():
        raise Undefined("no two raters judged the same thing")
    counts = counts[shared]
    raters = counts.sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))
    pairwise, unanimous = float(agreeing.mean()), float((agreeing == 1).mean())
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Agreement(len(counts), pairwise, unanimous, None, None, None)

    rows = np.column_stack([counts, raters * (1 - agreeing)])
    if clusters is not None and not ordinal:
        cluster = renumber(clusters[shared])
        rows = np.column_stack([np.bincount(cluster, column) for column in rows.T])
    # Few answer patterns exist, so drawing how often each occurs costs little at any size.
    patterns, seen = np.unique(rows, axis=0, return_counts=True)
    alpha, interval = float(_alphas(seen[None], patterns, ordinal)[0]), None
    if len(rows) > 1:
        rng = np.random.default_rng(SEED)
        draws = (rng.multinomial(len(rows), seen / len(rows), BATCH) for _ in range(RESAMPLES // BATCH))
        low, high = np.nanquantile([_alphas(draw, patterns, ordinal) for draw in draws], [0.025, 0.975])
        interval = float(low), float(high)
    chance = float(np.square((counts / raters[:, None]).mean(axis=0)).sum())
    return Agreement(len(counts), pairwise, unanimous, alpha, interval, (pairwise - chance) / (1 - chance))


def _alphas(weights: NDArray[np.int64], patterns: Floats, ordinal: bool) -> Floats:
    """Alpha for each row of weights; NaN where one category is left.

    A pattern holds a unit's counts and then its nominal disagreement.
    """
    counts, disagreement = patterns[:, :-1], patterns[:, -1]
    totals = weights @ counts
    n = totals.sum(axis=1)
    if ordinal:  # Krippendorff's ordinal distance is the squared difference of mid-ranks.
        ranks, raters = totals.cumsum(axis=1) - totals / 2, counts.sum(axis=1)
        within = (raters * (ranks**2 @ counts.T) - (ranks @ counts.T) ** 2) / (raters - 1)
        observed = (weights * within).sum(axis=1)
        expected = n * (totals * ranks**2).sum(axis=1) - (totals * ranks).sum(axis=1) ** 2
    else:
        observed, expected = weights @ disagreement, n**2 - (totals**2).sum(axis=1)
    return 1 - (n - 1) * observed / np.where(np.count_nonzero(totals, axis=1) > 1, expected, np.nan)


def against_the_rest(labels: Labels, scores: Floats) -> dict[int, RaterAgreement]:
    """Each rater beside the others on the same units. Raters who share none are left out."""
    unit, counts = renumber(labels.unit), labels.counts()
    others = counts.sum(axis=1)[unit] - 1
    shared = others > 0
    matches = (counts[unit, renumber(labels.category)] - 1)[shared] / others[shared]
    rest = (np.bincount(unit, scores)[unit] - scores)[shared] / others[shared]
    rater, own = labels.rater[shared], scores[shared]

    own_mean, rest_mean = group_means(rater, own), group_means(rater, rest)
    x, y = own - own_mean[rater], rest - rest_mean[rater]
    covariance = np.bincount(rater, x * y)
    spread = np.sqrt(np.bincount(rater, x * x) * np.bincount(rater, y * y))
    matched = group_means(rater, matches)
    return {
        int(r): RaterAgreement(
            shared=int(count),
            agreement=float(matched[r]),
            leniency=float(own_mean[r] - rest_mean[r]),
            correlation=float(covariance[r] / spread[r]) if spread[r] > ROUNDING else None,
        )
        for r, count in zip(*np.unique(rater, return_counts=True), strict=True)
    }
