"""The paper's Concepts: each concept of a subsection is a query."""

from collections.abc import Sequence

from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.methods.paper import PaperScorer
from retrieval.ranking.queries import Query


class ConceptsScorer(PaperScorer):
    @classmethod
    def make_queries(cls, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
        all_queries = []
        for subsection in subsections:
            queries = [Query(concept) for concept in subsection.concepts]
            all_queries.append(queries or [Query(subsection.title)])
        return all_queries
