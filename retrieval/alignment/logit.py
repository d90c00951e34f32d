"""The conditional logit: a softmax over candidates of their weighted cues, and its fit. No Django here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

Cues = dict[str, np.ndarray]  # by name; the first axis is the candidates
CueWeights = dict[str, float]


class Choice(NamedTuple):
    """One picture's candidates, and which of them people chose."""

    cues: Cues  # each [candidate]
    right: np.ndarray  # [candidate]: true for at least one


def shares(cues: Cues, weights: Mapping[str, float]) -> np.ndarray:
    """The probability of each candidate. Cues without a weight are passed over."""
    logits = sum(weight * cues[name] for name, weight in weights.items())
    return softmax(logits, axis=0)


def choices_of(cues: Cues, right: np.ndarray) -> list[Choice]:
    """A choice for each picture that has a right candidate. The cues broadcast to `right`, [candidate, picture]."""
    choices = []
    for column in np.flatnonzero(right.any(axis=0)):
        own_cues = {name: np.broadcast_to(values, right.shape)[:, column] for name, values in cues.items()}
        choices.append(Choice(own_cues, right[:, column]))
    return choices


def fit(choices: Sequence[Choice], prior: Mapping[str, float], pull: float) -> CueWeights:
    """The weights of `prior`'s cues that make the choices likeliest, less `pull` / 2 times their squared distance."""
    if not choices:
        return dict(prior)
    tables = []
    for choice in choices:
        tables.append(np.column_stack([choice.cues[name] for name in prior]))
    table = np.vstack(tables).astype(float)  # [candidate of any choice, cue]
    wanted = np.concatenate([choice.right / choice.right.sum() for choice in choices])
    sizes = [len(choice.right) for choice in choices]
    first_rows = np.cumsum(sizes) - sizes
    start = np.array(list(prior.values()), float)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = table @ weights
        log_shares = logits - np.repeat(np.logaddexp.reduceat(logits, first_rows), sizes)
        moved = weights - start
        loss = pull * moved @ moved / 2 - wanted @ log_shares
        gradient = pull * moved + table.T @ (np.exp(log_shares) - wanted)
        return loss, gradient

    weights = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return dict(zip(prior, weights.round(2).tolist(), strict=True))
