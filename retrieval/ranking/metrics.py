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
    """Where each gold picture stands, from 1. Ties go to the lower index, as in `top`."""
    return sorted(int((scores > scores[at]).sum() + (scores[:at] == scores[at]).sum()) + 1 for at in set(gold))


def subsection_metrics(ranks: Sequence[int]) -> dict[str, float]:
    """All metrics of one subsection, in per cent except for the mean gold rank."""
    cutoffs = {str(k): k for k in CUTOFFS} | {"r": len(ranks)}
    found = {name: sum(rank <= k for rank in ranks) for name, k in cutoffs.items()}
    return {
        **{f"p_at_{name}": 100 * found[name] / k for name, k in cutoffs.items()},
        **{f"r_at_{name}": 100 * found[name] / len(ranks) for name in cutoffs},
        "mrr": 100 / min(ranks),
        "gold_rank": sum(ranks) / len(ranks),
    }


def estimate(values: Sequence[float] | np.ndarray, sections: Sequence[object]) -> Estimate:
    """The mean over subsections, bootstrapped by section. Pass differences for a paired interval."""
    labels = np.unique(np.array(sections, str), return_inverse=True)[1]
    sums, sizes = np.bincount(labels, np.asarray(values, float)), np.bincount(labels)
    mean = float(sums.sum() / sizes.sum())
    if len(sizes) < 2:
        return Estimate(mean, None, None)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])
    return Estimate(mean, float(low), float(high))
