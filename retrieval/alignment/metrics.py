"""Retrieval accuracy, AUC and their intervals, on plain arrays."""

import numpy as np
from scipy import stats


def hit_chance(above: np.ndarray, tied: np.ndarray, right: np.ndarray, k: int) -> np.ndarray:
    """How likely the top k are to hold a right candidate, if `right` of `tied` equals follow `above` wrong ones."""
    miss = np.ones(len(tied))
    for drawn in range(k):
        wrong_next = np.maximum(tied - right - drawn, 0) / np.maximum(tied - drawn, 1)
        miss *= np.where(above + drawn < k, wrong_next, 1)
    return 1 - miss


def top_k(scores: np.ndarray, right: np.ndarray, allowed: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query: its hit, with ties broken at random, and that of a blind guess. Inputs are [query, candidate]."""
    scores = np.where(np.isnan(scores), -np.inf, scores)
    right = right & allowed
    best = np.where(right, scores, -np.inf).max(axis=1, keepdims=True)
    tied = (scores == best) & allowed
    above = ((scores > best) & allowed).sum(axis=1)
    hits = hit_chance(above, tied.sum(axis=1), (tied & right).sum(axis=1), k)
    blind_hits = hit_chance(np.zeros_like(above), allowed.sum(axis=1), right.sum(axis=1), k)
    return hits, blind_hits


def share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` that it beats. The mean of these is the AUC."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values, "left")
    below_or_tied = np.searchsorted(ordered, values, "right")
    return (below + below_or_tied) / (2 * len(others))


def _error(values: np.ndarray, articles: np.ndarray) -> tuple[float, float]:
    """The mean's standard error, and the t quantile to go with it. One article's values are not independent."""
    _, clusters = np.unique(articles, return_inverse=True)
    if not clusters.any():
        clusters = np.arange(len(values))
    totals = np.bincount(clusters, values - values.mean())
    freedom = max(len(totals) - 1, 1)
    error = np.sqrt(totals @ totals * len(totals) / freedom) / len(values)
    quantile = stats.t.ppf(0.975, freedom)
    return float(error), float(quantile)


def mean_interval(values: np.ndarray, articles: np.ndarray) -> tuple[float, float]:
    """The 95% interval of the mean. `articles` says which article each value comes from."""
    error, quantile = _error(values, articles)
    return float(values.mean() - quantile * error), float(values.mean() + quantile * error)


def share_interval(values: np.ndarray, articles: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval, on as many independent values as these are worth. It has width at 0 and 1 too."""
    share = float(values.mean())
    error, quantile = _error(values, articles)
    effective_count: float = len(values)
    if error > 1e-9:
        effective_count = min(len(values), share * (1 - share) / error**2)
    spread = quantile**2 / effective_count
    centre = share + spread / 2
    half_width = np.sqrt(spread * (share * (1 - share) + spread / 4))
    low = (centre - half_width) / (1 + spread)
    high = (centre + half_width) / (1 + spread)
    return float(max(low, 0)), float(min(high, 1))
