"""What every ranking method provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.progress import Progress
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.confidence import Weights
from retrieval.ranking.queries import Query


class CandidateScores(NamedTuple):
    """The scores of one section's candidates, from which its `Shortlist` is made."""

    pictures: np.ndarray  # [candidate]: their places in the bank
    sim: np.ndarray  # [query, candidate]: the paper's sim(i, t), a softmax over the whole bank
    relevance: np.ndarray  # [subsection, candidate]: what the method ranks by; never negative
    confidence: np.ndarray | None = None  # [subsection, candidate]: the chance that it fits, if the method can tell


class Scorer(ABC):
    """One method's scores of a bank's pictures for some subsections."""

    queries: list[list[Query]]  # for each subsection, the queries that were scored

    @abstractmethod
    def __init__(self, subsections: list[Subsection], bank: Bank, encoder: Encoder, progress: Progress) -> None:
        """Set `queries`, and fetch the vectors that scoring needs."""

    @classmethod
    @abstractmethod
    def make_queries(cls, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
        """The texts that stand for each subsection: at least one for each."""

    @abstractmethod
    def rankings(self) -> Iterator[np.ndarray]:
        """For each subsection in turn, a score [picture] for the whole bank. Higher is better."""

    @abstractmethod
    def candidate_scores(self, section: slice, best: np.ndarray, weights: Weights | None = None) -> CandidateScores:
        """The details for one section, after `rankings` has yielded its subsections.

        `section` gives their places among all the subsections. `best` [picture] holds the places in the bank of
        their best pictures, sorted; a method may add candidates to these. `weights` replace those of a method that
        has a confidence.
        """

    def query_counts(self) -> list[int]:
        """How many queries each subsection has."""
        return [len(queries) for queries in self.queries]

    def query_rows(self, section: slice) -> slice:
        """Where the queries of these subsections lie, when all queries are in one list."""
        counts = self.query_counts()
        first = sum(counts[: section.start])
        return slice(first, first + sum(counts[section]))
