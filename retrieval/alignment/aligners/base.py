"""What every aligner offers: scores for an article, and from them a decision."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.progress import Progress
from retrieval.alignment.articles import Article, Sentence
from retrieval.alignment.relatedness import RELATED, chance_related, lead
from retrieval.ranking.references import REFERENCES

REFERENCE_SENTENCES = [Sentence(text, paragraph, 0) for paragraph, text in enumerate(REFERENCES)]


class Alignment(NamedTuple):
    scores: np.ndarray  # [sentence, picture]
    chosen: np.ndarray  # [sentence, picture]: whether they match


class Aligner(ABC):
    evidence = "pixels"  # or "caption": what its scores rest on, for `chance_related`
    scores_across_articles = True  # whether it can score one article's sentence with another's picture

    @abstractmethod
    def __init__(self, articles: Sequence[Article], progress: Progress) -> None:
        """Do all the work with models that these articles need."""

    @abstractmethod
    def scores(self, article: Article) -> np.ndarray:
        """[sentence, picture]: higher is a better match, and NaN is no score."""

    def choose(self, article: Article) -> Alignment:
        """Give each picture its best sentence, or none if that does not stand out from the reference sentences."""
        scores = self.scores(article)
        leads = lead(scores, self.scores(with_references(article)))  # [picture]
        is_related = chance_related(**{self.evidence: leads}) >= RELATED  # [picture]
        best_sentence = scores.argmax(axis=0)  # [picture]
        chosen = np.zeros(scores.shape, dtype=bool)
        chosen[best_sentence, range(len(article.pictures))] = is_related
        return Alignment(scores, chosen)


def with_references(article: Article) -> Article:
    """The article's pictures beside fixed sentences, which show how a picture scores with text that is not about it."""
    return Article(article.title, REFERENCE_SENTENCES, article.pictures, language="en")
