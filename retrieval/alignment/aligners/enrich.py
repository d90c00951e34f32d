"""Our aligner: CLIP's and SBERT's cosines become `cues`, which `joint` weighs into probabilities."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import SILENT, Progress
from retrieval.alignment import joint
from retrieval.alignment.aligners.base import Aligner, Alignment, with_references
from retrieval.alignment.aligners.clip import ClipAligner
from retrieval.alignment.aligners.sbert import SbertAligner, only_captioned
from retrieval.alignment.articles import Article
from retrieval.alignment.cues import ABSTRACT, CONCRETE, Similarities
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import text_vectors


class CaptionMeanings(SbertAligner):
    """SBERT's cosines, and two variants of them. All are [sentence, picture]."""

    def texts_to_read(self, article: Article) -> list[str]:
        return super().texts_to_read(article) + article.openings

    def centred_scores(self, article: Article) -> np.ndarray:
        """Without the article's own topic, which every sentence and caption shares."""
        if self.texts is None:
            return self.scores(article)
        sentences = self.texts.of(article.texts)
        topic = sentences.mean(axis=0)
        centred = sentences - topic
        lengths = np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
        scores = (centred / lengths) @ (self.texts.of(article.captions) - topic).T
        return only_captioned(article, scores)

    def opening_scores(self, article: Article) -> np.ndarray:
        """With only the first sentence of each caption."""
        if self.texts is None:
            return self.scores(article)
        return only_captioned(article, self.texts.of(article.texts) @ self.texts.of(article.openings).T)


class EnrichAligner(Aligner):
    def __init__(
        self, articles: Sequence[Article], progress: Progress = SILENT, weights: joint.Weights = joint.WEIGHTS
    ) -> None:
        self.weights = weights
        references = [with_references(article) for article in articles]
        self.by_pixels = ClipAligner([*articles, *references], progress)
        self.by_caption = CaptionMeanings([*articles, *references], progress)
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
            centred_captions=self.by_caption.centred_scores(article),
            openings=self.by_caption.opening_scores(article),
        )

    def scores(self, article: Article) -> np.ndarray:
        return joint.probabilities(article, self.similarities(article), self.weights)

    def choose(self, article: Article) -> Alignment:
        """A picture can get several sentences."""
        probabilities = self.scores(article)
        return Alignment(probabilities, joint.likely_pairs(probabilities))
