"""The chance that a picture is one that the authors would choose for a subsection."""

import numpy as np

from retrieval.ranking.matching import Matches

NEIGHBOURS = 25  # subsections on each side: a bank that has nothing for them rarely has something for this one

# A logistic regression on `features`, and the chance below which nothing is suggested.
# Both are fitted by benchmarks/retrieval_tuning.py.
WEIGHTS = np.array([1.099, 0.299, 0.269, -0.021, 0.41, 0.369, -0.611, -8.01])
FITS = 0.105


def features(matches: Matches, captioned: np.ndarray) -> np.ndarray:
    """[subsection, feature]: the evidence for its best picture, by kind, then the mean of that nearby, then 1."""
    best = matches.scores.argmax(axis=1)
    evidence = matches.scores.max(axis=1) + matches.to_evidence[best]
    own = np.column_stack([evidence * ~captioned[best], evidence * captioned[best], captioned[best]])
    nearby = [own[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1].mean(axis=0) for at in range(len(own))]
    return np.column_stack([own, nearby, np.ones(len(own))])


def confidence(subsections: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """[subsection, picture], from the subsections' `features` and each score minus that of the best picture."""
    return np.exp(-np.logaddexp(0, -(WEIGHTS[0] * gaps + (subsections @ WEIGHTS[1:])[:, None])))
