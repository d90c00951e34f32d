"""What a book's decisions say about its other pictures, as a correction to the logits of their chances.

No Django here. The settings were chosen with `python -m benchmarks.simulated_editor --tune`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from retrieval.encoders.arrays import unit

CANDIDATES_CORRECTED = 20  # of each subsection. The rest are too unlikely for a correction to matter.
LEAST_CHANCE = 0.02  # An editor's own find counts as no greater a surprise than this.
LARGEST_SHIFT = 2.0
WORD_COLUMNS = 2**15
LEVEL_SPREAD = 3.0  # of an intercept that keeps "how many" out of "which"


@dataclass(frozen=True)
class Settings:
    """A spread is the standard deviation, in logits, of the prior on a weight. Zero turns its part off."""

    look_spread: float = 0.7
    subject_spread: float = 1.0
    collection_spread: float = 0.5
    choosiness_spread: float = 0.5
    passed_over_weight: float = 0.3  # An editor may never have seen such a picture.
    trust: float = 0.5  # in the old logits. Below 1, a foreseen decision still teaches something.


DEFAULTS = Settings()


class Pictures(NamedTuple):
    """All that is known of the pictures. Names, ids and order are no part of it."""

    vectors: np.ndarray  # [picture, dimension]; zeros where there is none
    captions: Sequence[str]
    collections: Sequence[int]


class Outcome(Enum):
    TAKEN = auto()
    REJECTED = auto()
    PASSED_OVER = auto()  # a candidate for a subsection in which the editor decided on others


class Example(NamedTuple):
    picture: int  # its row in `Pictures`
    chance: float  # in the subsection of the decision, before any correction
    outcome: Outcome


def taste(pictures: Pictures, examples: Sequence[Example], settings: Settings = DEFAULTS) -> np.ndarray:
    """[picture]: what to add to its logit for being like the pictures that were taken. The mean is near zero."""
    if not examples:
        return np.zeros(len(pictures.captions))
    traits = _traits(pictures, settings)  # [picture, trait]
    rows = traits[[example.picture for example in examples]]
    used = np.unique(rows.indices)  # Most words are in no example's caption.
    level = np.full((len(examples), 1), LEVEL_SPREAD)
    design = sparse.hstack([rows[:, used], level], format="csr")
    importance = [settings.passed_over_weight if one.outcome == Outcome.PASSED_OVER else 1 for one in examples]
    weights = _fit(design, settings.trust * _logits(examples), _taken(examples), np.array(importance))
    shifts = traits[:, used] @ weights[:-1]
    return np.clip(shifts - shifts.mean(), -LARGEST_SHIFT, LARGEST_SHIFT)


def choosiness(examples: Sequence[Example], least_chance: float, settings: Settings = DEFAULTS) -> float:
    """What to add to every logit, if the editor takes fewer suggestions than their chances foretold.

    It is never positive: whoever accepts the best pictures has not asked for worse ones.
    """
    offered = []
    for example in examples:
        was_suggested = example.outcome == Outcome.TAKEN and example.chance >= least_chance
        if was_suggested or example.outcome == Outcome.REJECTED:
            offered.append(example)
    if not offered:
        return 0
    design = np.full((len(offered), 1), settings.choosiness_spread)
    [weight] = _fit(design, _logits(offered), _taken(offered), np.ones(len(offered)))
    return float(np.clip(weight * settings.choosiness_spread, -LARGEST_SHIFT, 0))


def _traits(pictures: Pictures, settings: Settings) -> sparse.csr_matrix:
    """[picture, trait]: each picture's look, its caption's words and its collection, scaled by their spreads."""
    has_vector = pictures.vectors.any(axis=1)
    looks = np.zeros_like(pictures.vectors)
    if has_vector.any():
        known = pictures.vectors[has_vector]
        looks[has_vector] = unit(known - known.mean(axis=0))

    counts = HashingVectorizer(n_features=WORD_COLUMNS, alternate_sign=False, norm=None).transform(pictures.captions)
    words = TfidfTransformer(sublinear_tf=True).fit_transform(counts)

    _, collection_of = np.unique(pictures.collections, return_inverse=True)
    collections = sparse.identity(collection_of.max() + 1, format="csr")[collection_of]

    parts = [settings.look_spread * looks, settings.subject_spread * words, settings.collection_spread * collections]
    return sparse.hstack(parts, format="csr", dtype=np.float32)


def _logits(examples: Sequence[Example]) -> np.ndarray:
    chances = np.array([example.chance for example in examples], float)
    least = np.where(_taken(examples), LEAST_CHANCE, 1e-6)
    return logit(np.clip(chances, least, 1 - LEAST_CHANCE))


def _taken(examples: Sequence[Example]) -> np.ndarray:
    return np.array([example.outcome == Outcome.TAKEN for example in examples])


def _fit(
    design: np.ndarray | sparse.csr_matrix, offsets: np.ndarray, taken: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """The weights of a logistic regression on top of `offsets`, under a standard normal prior."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + design @ weights
        surprise = np.logaddexp(0, logits) - taken * logits
        gradient = design.T @ (importance * (expit(logits) - taken)) + weights
        return importance @ surprise + weights @ weights / 2, gradient

    return minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
