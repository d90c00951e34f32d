"""Whether a picture belongs to any sentence of its article, or to none. No Django here.

An article's other sentences are no yardstick, for a short one has too few. Fixed reference sentences are one,
in any encoder's range. `python -m benchmarks.alignment_none --fit` fits the weights.
"""

import json
from importlib.resources import files

import numpy as np
from scipy.special import expit

WEIGHTS: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath("relatedness.json").read_bytes())
RELATED = 0.5  # Below this chance, "no sentence" is the likelier answer.


def lead(scores: np.ndarray, reference_scores: np.ndarray) -> np.ndarray:
    """For each picture, by how many standard deviations its best sentence beats the reference sentences.

    Both arrays are sentences by pictures.
    """
    return (scores.max(axis=0) - reference_scores.mean(axis=0)) / (reference_scores.std(axis=0) + 1e-6)


def chance_related(**leads: np.ndarray) -> np.ndarray:
    """For each picture, the probability that it has a sentence, from its lead by `pixels`, by `caption` or by both."""
    weights = WEIGHTS["+".join(sorted(leads))]
    return expit(weights["intercept"] + sum(weights[name] * values for name, values in leads.items()))
