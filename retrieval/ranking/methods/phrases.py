"""The paper's Phrases: the queries are overlapping windows of a subsection's text, as long as the encoder takes."""

from collections.abc import Sequence

from retrieval.encoders.store import text_windows
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.methods.paper import PaperScorer
from retrieval.ranking.queries import Query, paragraph_texts, queries_of_spans

OVERLAP = 1 / 3


class PhrasesScorer(PaperScorer):
    @classmethod
    def make_queries(cls, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
        texts = [" ".join(paragraph_texts(subsection)) for subsection in subsections]
        all_windows = text_windows(encoder, texts, OVERLAP)
        all_queries = []
        for subsection, windows in zip(subsections, all_windows, strict=True):
            queries = queries_of_spans(paragraph_texts(subsection), windows)
            all_queries.append(queries or [Query(subsection.title)])
        return all_queries
