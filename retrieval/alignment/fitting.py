"""Refitting our aligner's weights on people's matches. No Django here."""

from collections.abc import Sequence

import numpy as np

from retrieval.alignment import joint, logit
from retrieval.alignment.articles import Article
from retrieval.alignment.cues import Similarities

PULL = 20  # towards the shipped weights, so that a few matches move them little


def refit(articles: Sequence[Article], similarities: Sequence[Similarities], pull: float = PULL) -> joint.Weights:
    """Weights for `EnrichAligner`, from the articles' `matched` pairs and its `similarities` of each article."""
    weights = {}
    for model, shipped in joint.WEIGHTS.items():
        weights[model] = logit.fit(matched_choices(articles, similarities, model), shipped, pull)
    return weights


def matched_choices(
    articles: Sequence[Article], similarities: Sequence[Similarities], model: str
) -> list[logit.Choice]:
    """What one of `joint`'s models learns from: each matched picture's choice among the sentences.

    Where people judged a picture against only some sentences, the others are no candidates.
    """
    choices = []
    for article, cosines in zip(articles, similarities, strict=True):
        cues = joint.all_cues(article, cosines)
        shape = (len(article.sentences), len(article.pictures))
        for column in sorted({column for _, column in article.matched}):
            if model == "captions" and not article.captions[column]:
                continue
            rows = _judged_rows(article, column)
            own_cues = {name: np.broadcast_to(values, shape)[rows, column] for name, values in cues.items()}
            right = np.array([(row, column) in article.matched for row in rows])
            choices.append(logit.Choice(own_cues, right))
    return choices


def _judged_rows(article: Article, column: int) -> list[int]:
    rows = range(len(article.sentences))
    if not article.shown:
        return list(rows)
    judged = article.shown | article.matched
    return [row for row in rows if (row, column) in judged]
