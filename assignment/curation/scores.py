"""What is stored of a section's scoring, so that solving it again touches no model or vector."""

import math
from collections.abc import Collection, Iterable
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
    awaited: NotRequired[list[int]]  # the positions of subsections whose pictures are still being searched for


NO_SCORES = StoredScores(concepts=[], covers={}, budgets=[], candidates=[], beta=0, fits=1)


def without_awaited(scores: StoredScores, awaited: Collection[int]) -> StoredScores:
    """The scores, with no candidates yet for the subsections at these positions."""
    partial = scores.copy()
    partial["candidates"] = [[] if at in awaited else rows for at, rows in enumerate(scores["candidates"])]
    partial["awaited"] = sorted(awaited)
    return partial


def filled_in(stored: StoredScores, new: StoredScores, shown: Collection[str]) -> StoredScores:
    """The stored scores, with the new candidates for the subsections that awaited them, less the `shown` pictures."""
    filled = stored.copy()
    filled["candidates"] = list(stored["candidates"])
    filled["covers"] = new["covers"] | stored["covers"]
    filled["awaited"] = [at for at in stored.get("awaited", []) if at in new.get("awaited", [])]
    for at in stored.get("awaited", []):
        filled["candidates"][at] = [candidate for candidate in new["candidates"][at] if candidate.image not in shown]
    return filled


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
