"""CLIP: the cosine between a sentence and a picture's pixels, by the site's image-text encoder."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import Progress
from retrieval.alignment.aligners.base import Aligner
from retrieval.alignment.aligners.vectors import image_table, text_table
from retrieval.alignment.articles import Article
from retrieval.encoders.registry import find_encoder


class ClipAligner(Aligner):
    def __init__(self, articles: Sequence[Article], progress: Progress) -> None:
        texts = []
        images = []
        for article in articles:
            texts += article.texts
            images += article.images
        encoder = find_encoder()
        self.texts = text_table(encoder, texts, progress)
        self.images = image_table(encoder, images, progress)

    def scores(self, article: Article) -> np.ndarray:
        return self.texts.of(article.texts) @ self.images.of(article.images).T
