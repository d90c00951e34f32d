"""From an aligner's scores to its decisions: which sentences each picture gets, if any."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.progress import SILENT, Progress
from retrieval.alignment import joint
from retrieval.alignment.aligners import aligner, with_references
from retrieval.alignment.articles import Article
from retrieval.alignment.methods import CAPTION_METHODS, DEFAULT_METHOD
from retrieval.alignment.relatedness import RELATED, chance_related, lead


class Choice(NamedTuple):
    """Two arrays of sentences by pictures."""

    scores: np.ndarray
    chosen: np.ndarray


def chooser(method: str, articles: Sequence[Article], progress: Progress = SILENT) -> Callable[[Article], Choice]:
    """A function that decides any of these articles. Ours can choose several sentences, the others one at most."""
    if method == DEFAULT_METHOD:
        probabilities = aligner(method, articles, progress)

        def choose_likely(article: Article) -> Choice:
            scores = probabilities(article)
            return Choice(scores, joint.likely_pairs(scores))

        return choose_likely

    scorer = aligner(method, [*articles, *map(with_references, articles)], progress)
    evidence = "caption" if method in CAPTION_METHODS else "pixels"

    def choose_best(article: Article) -> Choice:
        scores = scorer(article)
        leads = lead(scores, scorer(with_references(article)))
        chosen = np.zeros(scores.shape, dtype=bool)
        chosen[scores.argmax(axis=0), range(len(leads))] = chance_related(**{evidence: leads}) >= RELATED
        return Choice(scores, chosen)

    return choose_best
