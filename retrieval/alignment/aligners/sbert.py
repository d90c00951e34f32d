"""SBERT: the cosine between a sentence and a picture's caption, by the site's sentence encoder."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import Progress
from retrieval.alignment.aligners.base import Aligner
from retrieval.alignment.aligners.vectors import text_table
from retrieval.alignment.articles import Article, any_caption
from retrieval.encoders.registry import find_sentence_encoder
from retrieval.models.vectors import Encoder


class SbertAligner(Aligner):
    evidence = "caption"

    def __init__(self, articles: Sequence[Article], progress: Progress) -> None:
        texts = []
        for article in articles:
            texts += article.texts + article.captions
        # With no caption at all, the model is not even loaded.
        self.texts = text_table(self.encoder(), texts, progress) if any_caption(articles) else None

    def encoder(self) -> Encoder:
        return find_sentence_encoder()

    def scores(self, article: Article) -> np.ndarray:
        """A picture without a caption has no scores."""
        if self.texts is None:
            return np.full((len(article.sentences), len(article.pictures)), np.nan)
        cosines = self.texts.of(article.texts) @ self.texts.of(article.captions).T
        has_caption = [bool(caption) for caption in article.captions]
        return np.where(has_caption, cosines, np.nan)
