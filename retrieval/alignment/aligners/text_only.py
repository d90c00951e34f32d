"""The evaluation's baseline: our aligner with every cue from the picture taken away."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import Progress
from retrieval.alignment import joint
from retrieval.alignment.aligners.base import Aligner
from retrieval.alignment.aligners.enrich import EnrichAligner
from retrieval.alignment.articles import Article


class TextOnlyAligner(Aligner):
    def __init__(self, articles: Sequence[Article], progress: Progress) -> None:
        self.enrich = EnrichAligner(articles, progress)

    def scores(self, article: Article) -> np.ndarray:
        return joint.text_only(article, self.enrich.similarities(article))
