"""What the four methods of Singh, Zouhar and Sachan (2023, Appendix C.2) share. They differ in their queries."""

from collections.abc import Iterator

import numpy as np

from enrich_site.progress import Progress
from retrieval.encoders.registry import logit_scale
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.confidence import Weights
from retrieval.ranking.methods.base import CandidateScores, Scorer
from retrieval.ranking.queries import texts_of
from retrieval.ranking.softmax import BankSoftmax


class PaperScorer(Scorer):
    """A picture i scores the sum of sim(i, t) over the subsection's queries t."""

    def __init__(self, subsections: list[Subsection], bank: Bank, encoder: Encoder, progress: Progress) -> None:
        picture_vectors = image_vectors(encoder, bank.images, progress)
        self.queries = self.make_queries(subsections, encoder)
        query_vectors = self.query_vectors(encoder, progress)
        self.softmax = BankSoftmax(query_vectors, picture_vectors, logit_scale(encoder))

    def query_vectors(self, encoder: Encoder, progress: Progress) -> np.ndarray:
        """[query, dimension], one subsection after another."""
        return text_vectors(encoder, texts_of(self.queries), progress)

    def rankings(self) -> Iterator[np.ndarray]:
        return self.softmax.sums(self.query_counts())

    def candidate_scores(self, section: slice, best: np.ndarray, weights: Weights | None = None) -> CandidateScores:
        rows = self.query_rows(section)
        # Each query's own best pictures are candidates too: they are the ones that can cover its concepts.
        pictures = np.union1d(best, self.softmax.best[rows])
        sim = self.softmax.sim(rows, pictures)  # [query, candidate]

        counts = self.query_counts()[section]
        first_rows = np.cumsum([0, *counts[:-1]])
        relevance = np.add.reduceat(sim, first_rows)  # [subsection, candidate]: the sum over its queries
        return CandidateScores(pictures, sim, relevance)
