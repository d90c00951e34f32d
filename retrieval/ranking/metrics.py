"""The paper's retrieval metrics (its Appendix C.1) and the mean reciprocal rank, with intervals."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

CUTOFFS = (1, 5, 20, 100)
RESAMPLES = 2000


class Estimate(NamedTuple):
    """A mean and its 95% interval, which one section alone does not have."""

    mean: float
    low: float | None
    high: float | None


def gold_ranks(scores: np.ndarray, gold: Iterable[int]) -> list[int]:
    """The ranks, from 1 and sorted, of the gold pictures by `scores` [picture]. Ties go to the lower index."""
    ranks = []
    for picture in set(gold):
        higher = (scores > scores[picture]).sum()
        tied_before = (scores[:picture] == scores[picture]).sum()
        ranks.append(int(higher + tied_before) + 1)
    return sorted(ranks)


def subsection_metrics(ranks: Sequence[int]) -> dict[str, float]:
    """All metrics of one subsection from its `gold_ranks`, in per cent except for the mean gold rank."""
    cutoffs = {str(k): k for k in CUTOFFS}
    cutoffs["r"] = len(ranks)  # R is the number of gold pictures.
    found = {}
    for name, k in cutoffs.items():
        found[name] = sum(rank <= k for rank in ranks)

    metrics = {}
    for name, k in cutoffs.items():
        metrics[f"p_at_{name}"] = 100 * found[name] / k
    for name in cutoffs:
        metrics[f"r_at_{name}"] = 100 * found[name] / len(ranks)
    metrics["mrr"] = 100 / min(ranks)
    metrics["gold_rank"] = sum(ranks) / len(ranks)
    return metrics


def estimate(values: Sequence[float] | np.ndarray, sections: Sequence[object]) -> Estimate:
    """The mean of a value for each subsection, bootstrapped by the section given for each.

    Pass differences for a paired interval.
    """
    _, section_of = np.unique(np.array(sections, str), return_inverse=True)  # [subsection]
    sums = np.bincount(section_of, np.asarray(values, float))  # [section]
    sizes = np.bincount(section_of)  # [section]
    mean = float(sums.sum() / sizes.sum())
    section_count = len(sizes)
    if section_count < 2:
        return Estimate(mean, None, None)

    drawn = np.random.default_rng(0).integers(section_count, size=(RESAMPLES, section_count))
    means = sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)  # [resample]
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(mean, float(low), float(high))
