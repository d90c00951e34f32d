"""SBERT: the cosine between a sentence and a picture's caption, by the sentence encoder for their languages."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import Progress
from retrieval.alignment.aligners.base import Aligner
from retrieval.alignment.aligners.vectors import text_table
from retrieval.alignment.articles import Article, any_caption, languages_of
from retrieval.encoders.registry import sentence_encoder_for
from retrieval.models.vectors import Encoder


class SbertAligner(Aligner):
    evidence = "caption"

    def __init__(self, articles: Sequence[Article], progress: Progress) -> None:
        texts = []
        for article in articles:
            texts += self.texts_to_read(article)
        # With no caption at all, the model is not even loaded.
        self.texts = text_table(self.encoder(articles), texts, progress) if any_caption(articles) else None

    def encoder(self, articles: Sequence[Article]) -> Encoder:
        return sentence_encoder_for(languages_of(articles))

    def texts_to_read(self, article: Article) -> list[str]:
        return article.texts + article.captions

    def scores(self, article: Article) -> np.ndarray:
        """A picture without a caption has no scores."""
        if self.texts is None:
            return np.full((len(article.sentences), len(article.pictures)), np.nan)
        return only_captioned(article, self.texts.of(article.texts) @ self.texts.of(article.captions).T)


def only_captioned(article: Article, scores: np.ndarray) -> np.ndarray:
    """The scores [sentence, picture], with NaN for the pictures that have no caption."""
    has_caption = [bool(caption) for caption in article.captions]
    return np.where(has_caption, scores, np.nan)
