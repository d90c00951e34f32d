"""Our aligner: CLIP's and SBERT's cosines become `cues`, which `joint` weighs into probabilities."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import SILENT, Progress
from retrieval.alignment import joint
from retrieval.alignment.aligners.base import Aligner, Alignment, with_references
from retrieval.alignment.aligners.clip import ClipAligner
from retrieval.alignment.aligners.sbert import SbertAligner
from retrieval.alignment.articles import Article
from retrieval.alignment.cues import ABSTRACT, CONCRETE, Similarities
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import text_vectors


class EnrichAligner(Aligner):
    def __init__(
        self, articles: Sequence[Article], progress: Progress = SILENT, weights: joint.Weights = joint.WEIGHTS
    ) -> None:
        self.weights = weights
        references = [with_references(article) for article in articles]
        self.by_pixels = ClipAligner([*articles, *references], progress)
        self.by_caption = SbertAligner([*articles, *references], progress)
        concrete = text_vectors(find_encoder(), CONCRETE).mean(axis=0)
        abstract = text_vectors(find_encoder(), ABSTRACT).mean(axis=0)
        self.towards_concrete = concrete - abstract  # [dimension]

    def similarities(self, article: Article) -> Similarities:
        """All that the encoders say about the article."""
        references = with_references(article)
        return Similarities(
            pixels=self.by_pixels.scores(article),
            captions=self.by_caption.scores(article),
            concreteness=self.by_pixels.texts.of(article.texts) @ self.towards_concrete,
            reference_pixels=self.by_pixels.scores(references),
            reference_captions=self.by_caption.scores(references),
        )

    def scores(self, article: Article) -> np.ndarray:
        return joint.probabilities(article, self.similarities(article), self.weights)

    def choose(self, article: Article) -> Alignment:
        """A picture can get several sentences."""
        probabilities = self.scores(article)
        return Alignment(probabilities, joint.likely_pairs(probabilities))
