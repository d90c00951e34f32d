"""What the aligner learns from a ground truth, and how its agreement with people is measured."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.progress import Progress
from retrieval.alignment import fitting, joint
from retrieval.alignment.aligners.enrich import EnrichAligner
from retrieval.alignment.articles import Article
from retrieval.alignment.cues import Similarities
from retrieval.alignment.metrics import top_k
from retrieval.alignment.refits import marks_of_matches
from retrieval.alignment.sources import load_articles, scorable_articles
from retrieval.alignment.tables import pair_mask
from retrieval.models.alignment import GroundTruth
from retrieval.refitting.held_out import Judgements


class MatchedArticle(NamedTuple):
    article: Article
    similarities: Similarities


def matched_articles(truth: GroundTruth, progress: Progress) -> Judgements[MatchedArticle, joint.Weights]:
    """The articles that have a match."""
    articles = load_articles(truth, scorable_articles(truth))
    matched = []
    marks: set[str] = set()
    if articles:
        aligner = EnrichAligner(articles, progress)
        for article in progress.track(articles, "Comparing sentences with pictures"):
            matched.append(MatchedArticle(article, aligner.similarities(article)))
            marks.update(marks_of_matches(article))
    return Judgements(matched, joint.WEIGHTS, _fit, _share_of_hits, marks, notes=[])


def _fit(matched: Sequence[MatchedArticle]) -> joint.Weights:
    return fitting.refit([one.article for one in matched], [one.similarities for one in matched])


def _share_of_hits(matched: MatchedArticle, weights: joint.Weights) -> float:
    """Of the matched pictures, the share whose best sentence is a match. Only sentences that people judged compete."""
    article = matched.article
    scores = joint.probabilities(article, matched.similarities, weights).T  # [picture, sentence]
    right = pair_mask(article, article.matched).T
    judged = pair_mask(article, article.shown | article.matched).T if article.shown else np.ones_like(right)
    has_match = right.any(axis=1)
    hits, _ = top_k(scores[has_match], right[has_match], judged[has_match], k=1)
    return float(hits.mean())
