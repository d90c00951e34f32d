"""The paper's Concatenated concepts: a subsection's concepts are joined by commas, and cut only to fit the encoder."""

from collections.abc import Sequence

from retrieval.encoders.store import text_windows
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.methods.paper import PaperScorer
from retrieval.ranking.queries import Query


class ConcatenatedScorer(PaperScorer):
    @classmethod
    def make_queries(cls, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
        texts = [", ".join(subsection.concepts) for subsection in subsections]
        all_windows = text_windows(encoder, texts)
        all_queries = []
        for subsection, text, windows in zip(subsections, texts, all_windows, strict=True):
            queries = [Query(text[start:end]) for start, end in windows]
            all_queries.append(queries or [Query(subsection.title)])
        return all_queries
