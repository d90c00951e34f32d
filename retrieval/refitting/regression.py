"""Pulling the ranker's weights from the shipped ones towards people's ratings. No Django here.

Ratings say which pictures are better, but not how many a book should get: raters are more lenient than authors, and
see only pictures that some system chose. So their own scale and level are fitted beside the weights, and thrown away.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

PULL = 4  # A weight moves about half a logit for each standard deviation of its feature, unless ratings insist.
SCALES = (0.25, 1)  # the range of raters' logits, as a multiple of the ranker's
LEAST_SPREAD = 0.5  # Or a feature that hardly varies among the rated pictures could get a huge weight.


def refitted(features: np.ndarray, fits: np.ndarray, shipped: np.ndarray) -> np.ndarray:
    """Weights [feature] for `features` [rated picture, feature], whose `fits` are from 0 to 1.

    No weight changes its sign: the rated pictures are too narrow a sample to show that.
    """
    centred = features - features.mean(axis=0)
    spreads = np.maximum(centred.std(axis=0), LEAST_SPREAD)
    logits = centred @ shipped
    [scale] = _fit(logits[:, None], np.zeros(len(fits)), fits, pull=0, bounds=[SCALES])

    bounds: list[tuple[float | None, float | None]] = []
    for standard_weight in shipped * spreads:
        low = -standard_weight if standard_weight > 0 else None
        high = -standard_weight if standard_weight < 0 else None
        bounds.append((low, high))
    changes = _fit(scale * centred / spreads, scale * logits, fits, PULL, bounds)
    return shipped + changes / spreads


def share_in_order(scores: np.ndarray, fits: np.ndarray) -> float:
    """Of the pairs whose `fits` differ, the share that `scores` puts in the same order. A tie counts half."""
    is_better = fits[:, None] > fits[None, :]
    leads = scores[:, None] - scores[None, :]
    return float((np.sign(leads[is_better]).mean() + 1) / 2)


def _fit(
    design: np.ndarray,
    offsets: np.ndarray,
    fits: np.ndarray,
    pull: float,
    bounds: Sequence[tuple[float | None, float | None]],
) -> np.ndarray:
    """The weights of a penalised logistic regression on top of `offsets`, without its free intercept."""

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = parameters[:-1]
        logits = offsets + design @ weights + parameters[-1]
        errors = expit(logits) - fits
        surprise = np.logaddexp(0, logits) - fits * logits
        gradient = np.append(design.T @ errors + pull * weights, errors.sum())
        return surprise.sum() + pull * weights @ weights / 2, gradient

    start = np.zeros(design.shape[1] + 1)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[*bounds, (None, None)]).x[:-1]
