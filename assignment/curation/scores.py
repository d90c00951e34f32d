"""What is stored of a section's scoring, so that solving it again touches no model or vector."""

import math
from collections.abc import Iterable
from typing import NamedTuple, NotRequired, TypedDict

NO_PARAGRAPH = -1


class Candidate(NamedTuple):
    """A picture on a subsection's shortlist."""

    entry: int
    image: str
    chance: float  # that it fits the subsection
    paragraph: int  # with `start` and `end`, the passage that it matches best
    start: int
    end: int


class StoredScores(TypedDict):
    concepts: list[str]
    covers: dict[str, list[str]]  # concepts by picture
    budgets: list[int]  # the most that each subsection may get
    candidates: list[list[Candidate]]  # by subsection, best first
    beta: float
    fits: float  # the least chance that is worth a suggestion
    weak: NotRequired[float]  # the least that is worth a look; versions before 0.3 did not store it


NO_SCORES = StoredScores(concepts=[], covers={}, budgets=[], candidates=[], beta=0, fits=1)


class Learned(TypedDict):
    """What decisions in other sections add to the logits of a section's chances. `assignment.learning` finds it."""

    decisions: int  # how many it has learned from
    level: float  # for every picture
    shifts: dict[str, float]  # by the entry's id


def shifted(chance: float, shift: float) -> float:
    """The chance with `shift` added to its logit."""
    weight = chance * math.exp(shift)
    return weight / (weight + 1 - chance)


def corrected(shortlist: Iterable[Candidate], learned: Learned) -> list[Candidate]:
    """The candidates with what was learned, best first."""
    candidates = []
    for candidate in shortlist:
        shift = learned["level"] + learned["shifts"].get(str(candidate.entry), 0)
        candidates.append(candidate._replace(chance=shifted(candidate.chance, shift)))
    return sorted(candidates, key=lambda candidate: -candidate.chance)
