"""What is stored of a section's scoring, so that solving it again touches no model or vector."""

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
