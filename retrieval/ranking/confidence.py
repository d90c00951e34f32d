"""The chance that a picture is one that the authors would choose for a subsection: a logistic regression."""

import numpy as np

from retrieval.ranking.matching import Matches

NEIGHBOURS = 25  # subsections on each side: a bank that has nothing for them rarely has something for this one

# Both are fitted by benchmarks/retrieval_tuning.py. The first weight is for the gap, and the rest are for `features`.
WEIGHTS = np.array([1.099, 0.299, 0.269, -0.021, 0.41, 0.369, -0.611, -8.01])
FITS = 0.105  # the chance below which nothing is suggested
WEAK = 0.03  # from here up to `FITS`, a picture is a weak match


def features(matches: Matches, captioned: np.ndarray) -> np.ndarray:
    """[subsection, 7]: what says whether the bank has anything for a subsection. `captioned` is [picture].

    Three columns describe its best picture: its evidence if it has no caption, its evidence if it has one, and
    whether it has one. Three more are their means over the subsections nearby, and the last is 1.
    """
    best = matches.scores.argmax(axis=1)  # [subsection]
    evidence = matches.scores.max(axis=1) + matches.to_evidence[best]
    has_caption = captioned[best]
    own = np.column_stack([evidence * ~has_caption, evidence * has_caption, has_caption])

    nearby = []
    for subsection in range(len(own)):
        first = max(0, subsection - NEIGHBOURS)
        nearby.append(own[first : subsection + NEIGHBOURS + 1].mean(axis=0))
    return np.column_stack([own, nearby, np.ones(len(own))])


def confidence(subsection_features: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The chance [subsection, picture] that each picture fits.

    `subsection_features` are rows of `features`. `gaps` [subsection, picture] is each score minus the subsection's
    best.
    """
    logit_of_best = subsection_features @ WEIGHTS[1:]  # [subsection]
    logits = WEIGHTS[0] * gaps + logit_of_best[:, None]
    return np.exp(-np.logaddexp(0, -logits))  # 1 / (1 + exp(-logits)), which cannot overflow
