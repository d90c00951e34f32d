"""Whether fitting to people's judgements helps on sections that the fit has not seen. No Django here."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypedDict, TypeVar

import numpy as np

from retrieval.alignment.metrics import mean_interval

FOLDS = 5

JudgedSection = TypeVar("JudgedSection")
Weights = TypeVar("Weights")


@dataclass(frozen=True)
class Judgements(Generic[JudgedSection, Weights]):
    """What people said, section by section, with the ways to learn from it and to be scored against it."""

    sections: Sequence[JudgedSection]
    shipped: Weights
    fit: Callable[[Sequence[JudgedSection]], Weights]
    agreement: Callable[[JudgedSection, Weights], float]  # with people, from 0 to 1
    marks: set[str]  # by which these sections are recognised later
    notes: list[str]  # on what could not be used


class Effect(TypedDict, total=False):
    """Figures are per cent, and each section counts once. With too few sections, there is only their number."""

    sections: int
    before: float
    after: float
    gain: float
    low: float  # with `high`, the gain's 95% interval
    high: float
    notes: list[str]


def held_out_effect(judgements: Judgements[JudgedSection, Weights]) -> Effect:
    """Each section's agreement with people under the shipped weights and under a fit without it."""
    shuffled = list(judgements.sections)
    random.Random(0).shuffle(shuffled)
    before = []
    after = []
    for fold in range(FOLDS):
        others = [section for at, section in enumerate(shuffled) if at % FOLDS != fold]
        weights = judgements.fit(others)
        for section in shuffled[fold::FOLDS]:
            before.append(100 * judgements.agreement(section, judgements.shipped))
            after.append(100 * judgements.agreement(section, weights))

    gains = np.subtract(after, before)
    low, high = mean_interval(gains, np.arange(len(gains)))
    return Effect(
        sections=len(gains),
        before=float(np.mean(before)),
        after=float(np.mean(after)),
        gain=float(gains.mean()),
        low=low,
        high=high,
    )
