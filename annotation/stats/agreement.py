"""How far raters agree. A unit is one thing judged: a picture, a sentence or a word."""

from dataclasses import dataclass

import numpy as np

from annotation.stats.pages import ROUNDING, Codes, Floats, Undefined, group_means, renumber

RESAMPLES = 1000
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

    Units that depend on each other, such as a paragraph's words, share a cluster and are
    resampled together.
    """
    shared = counts.sum(axis=1) > 1
    if not shared.any():
        raise Undefined("no two raters judged the same thing")
    counts = counts[shared]
    raters = counts.sum(axis=1, keepdims=True)
    pairwise = float((counts * (counts - 1) / (raters * (raters - 1))).sum(axis=1).mean())
    unanimous = float((counts == raters).any(axis=1).mean())
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Agreement(len(counts), pairwise, unanimous, None, None, None)

    chance = float(np.square((counts / raters).mean(axis=0)).sum())
    cluster = np.arange(len(counts)) if clusters is None else renumber(clusters[shared])
    size = counts.shape[1]
    coincidences = np.zeros((cluster.max() + 1, size, size))
    by_unit = counts[:, :, None] * (counts[:, None, :] - np.eye(size)) / (raters[:, None] - 1)
    np.add.at(coincidences, cluster, by_unit)
    return Agreement(
        units=len(counts),
        pairwise=pairwise,
        unanimous=unanimous,
        alpha=float(_alpha(coincidences.sum(axis=0, keepdims=True), ordinal)[0]),
        interval=_alpha_interval(coincidences, ordinal) if len(coincidences) > 1 else None,
        kappa=(pairwise - chance) / (1 - chance),
    )


def _alpha(coincidences: Floats, ordinal: bool) -> Floats:
    """Alpha for each of a stack of coincidence matrices; NaN where only one category occurs."""
    totals = coincidences.sum(axis=2)
    if ordinal:
        midranks = totals.cumsum(axis=1) - totals / 2
        distance = np.square(midranks[:, :, None] - midranks[:, None, :])
    else:
        distance = 1 - np.eye(totals.shape[1])
    observed = (coincidences * distance).sum(axis=(1, 2))
    expected = (totals[:, :, None] * totals[:, None, :] * distance).sum(axis=(1, 2))
    with np.errstate(invalid="ignore"):
        return 1 - (totals.sum(axis=1) - 1) * observed / expected


def _alpha_interval(coincidences: Floats, ordinal: bool) -> tuple[float, float]:
    # Few answer patterns exist, so drawing how often each occurs costs the same at any size.
    patterns, seen = np.unique(coincidences, axis=0, return_counts=True)
    draws = np.random.default_rng(SEED).multinomial(seen.sum(), seen / seen.sum(), RESAMPLES)
    alphas = _alpha(np.tensordot(draws, patterns, axes=1), ordinal)
    low, high = np.nanquantile(alphas, [0.025, 0.975])
    return float(low), float(high)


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
