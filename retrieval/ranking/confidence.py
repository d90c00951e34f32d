"""The chance that a picture is one that the authors would put in a subsection: a logistic regression."""

import json
from pathlib import Path

import numpy as np

Features = dict[str, np.ndarray]  # by name, all of one shape; see `features.py`
Weights = dict[str, float]  # by the feature's name

WEIGHTS_FILE = Path(__file__).with_name("confidence.json")  # written by benchmarks/confidence_tuning.py
WEIGHTS: Weights = json.loads(WEIGHTS_FILE.read_bytes())
FITS = 0.22  # the least chance of a suggestion
WEAK = 0.05  # from here up to `FITS`, a picture is a weak match


def confidence(features: Features, weights: Weights) -> np.ndarray:
    """The chances, in the shape of a feature."""
    logits = sum(weight * features[name] for name, weight in weights.items())
    return np.exp(-np.logaddexp(0, -logits))  # 1 / (1 + exp(-logits)), which cannot overflow
