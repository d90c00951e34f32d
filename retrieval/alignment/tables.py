"""Tables 2, 3, 6 and 7 of Alaçam et al. (2024), and the AUC, from an aligner's scores.

A query is a sentence whose candidates are pictures, or a picture whose candidates are sentences.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retrieval.alignment.articles import Article, SentenceAndPicture, merge
from retrieval.alignment.methods import SIMILARITY, TO_IMAGE, TO_SENTENCE, VISIBLE
from retrieval.alignment.metrics import mean_interval, share_below, share_interval, top_k

# Gives an article's [sentence, picture], with NaN where the aligner has no score.
ScoreArticle = Callable[[Article], np.ndarray]


@dataclass(frozen=True, eq=False)
class Cell:
    direction: str
    measure: str
    level: str  # where the candidates come from
    sentences: str  # which take part: "matched", "unmatched" or "all"
    value: float
    low: float
    high: float
    chance: float
    candidates: float  # of a query, on average
    queries: int
    values: np.ndarray  # [query], in an order that only the ground truth decides, so that aligners can be paired
    articles: np.ndarray  # [query]

    def figures(self) -> dict[str, str | float]:
        """What is stored: all but the arrays."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, np.ndarray)}


class CellKey(NamedTuple):
    direction: str
    measure: str
    level: str
    sentences: str


class Outcomes(NamedTuple):
    """How some queries of one cell fared. Each array is [query]."""

    key: CellKey
    queries: np.ndarray  # the index of the sentence or picture
    values: np.ndarray
    chance: np.ndarray
    candidates: np.ndarray


def measure(articles: Sequence[Article], score: ScoreArticle, entire_set: bool = True) -> list[Cell]:
    """Every cell that this ground truth can fill."""
    # Each query is kept with the number of its article, for the intervals.
    parts: dict[CellKey, list[tuple[Outcomes, np.ndarray]]] = defaultdict(list)
    best_scores = []
    is_matched = []
    for number, article in enumerate(articles):
        scores = score(article)
        best_scores.append(np.where(np.isnan(scores), -np.inf, scores).max(axis=1))
        is_matched.append(pair_mask(article, article.matched).any(axis=1))
        for level in ("paired", "paragraph", "article"):
            for outcomes in _outcomes(article, scores, level):
                parts[outcomes.key].append((outcomes, np.full(len(outcomes.queries), number)))

    sentence_counts = [len(article.sentences) for article in articles]
    article_of_sentence = np.repeat(np.arange(len(articles)), sentence_counts)
    if entire_set:
        whole = merge(articles)
        article_of_picture = _first_article_of_each_picture(articles, whole)
        for outcomes in _outcomes(whole, score(whole), "entire set"):
            article_of_query = article_of_sentence if outcomes.key.direction == TO_IMAGE else article_of_picture
            parts[outcomes.key].append((outcomes, article_of_query[outcomes.queries]))

    matched = np.concatenate(is_matched)
    if not matched.all():
        outcomes = _auc(np.concatenate(best_scores), matched)
        parts[outcomes.key].append((outcomes, article_of_sentence[outcomes.queries]))

    cells = [_cell(key, parts_of_cell) for key, parts_of_cell in parts.items()]
    return [cell for cell in cells if cell]


def pair_mask(article: Article, pairs: Collection[SentenceAndPicture]) -> np.ndarray:
    """[sentence, picture]: whether the two are one of `pairs`."""
    mask = np.zeros((len(article.sentences), len(article.pictures)), dtype=bool)
    for sentence, picture in pairs:
        mask[sentence, picture] = True
    return mask


def _first_article_of_each_picture(articles: Sequence[Article], whole: Article) -> np.ndarray:
    first: dict[str, int] = {}
    for number, article in enumerate(articles):
        for image in article.images:
            first.setdefault(image, number)
    return np.array([first[image] for image in whole.images])


def _outcomes(article: Article, scores: np.ndarray, level: str) -> Iterator[Outcomes]:
    """The mean scores and accuracies of one article at one level. The masks are [sentence, picture]."""
    if level == "paragraph" and not article.shown:
        return  # With citations, a paragraph's candidates would come from the answer.
    matched = pair_mask(article, article.matched)
    shown = pair_mask(article, article.shown)
    has_picture = matched.any(axis=1, keepdims=True)
    # The paper scores an unmatched sentence against the pictures that it was shown with.
    paired = np.where(has_picture, matched, shown)
    if level == "paired":
        candidates = paired
    elif level == "paragraph":
        candidates = shown
    else:
        candidates = np.ones_like(matched)

    for sentences, takes_part in [("matched", has_picture), ("unmatched", ~has_picture)]:
        allowed = candidates & takes_part
        yield _similarity(CellKey(TO_IMAGE, SIMILARITY, level, sentences), scores, allowed)
        yield _similarity(CellKey(TO_SENTENCE, SIMILARITY, level, sentences), scores.T, allowed.T)
    if level == "paired":
        return

    yield from _accuracy(TO_IMAGE, level, "matched", scores, matched, candidates)
    if article.shown:
        yield from _accuracy(TO_IMAGE, level, "all", scores, paired, candidates)
    for allowed in _candidate_sentences(article, candidates, level):
        yield from _accuracy(TO_SENTENCE, level, "matched", scores.T, matched.T, (allowed & has_picture).T)
        yield from _accuracy(TO_SENTENCE, level, "all", scores.T, matched.T, allowed.T)


def _candidate_sentences(article: Article, candidates: np.ndarray, level: str) -> Iterator[np.ndarray]:
    """At the paragraph level, a picture is a query once for each paragraph."""
    if level != "paragraph":
        yield candidates
        return
    paragraphs = np.array([sentence.paragraph for sentence in article.sentences])
    for paragraph in np.unique(paragraphs):
        in_paragraph = paragraphs == paragraph
        yield candidates & in_paragraph[:, None]


def _accuracy(
    direction: str, level: str, sentences: str, scores: np.ndarray, right: np.ndarray, allowed: np.ndarray
) -> Iterator[Outcomes]:
    """Top-1 and top-5 of the queries that have a right candidate. The arrays are [query, candidate]."""
    queries = np.flatnonzero((right & allowed).any(axis=1))
    candidates = allowed[queries].sum(axis=1)
    for k in (1, 5):
        hits, chance = top_k(scores[queries], right[queries], allowed[queries], k)
        yield Outcomes(CellKey(direction, f"top-{k}", level, sentences), queries, hits, chance, candidates)


def _similarity(key: CellKey, scores: np.ndarray, allowed: np.ndarray) -> Outcomes:
    """Each query's mean score with its allowed candidates. Chance is its mean with every candidate."""
    scored = ~np.isnan(scores)
    counts = (allowed & scored).sum(axis=1)
    queries = np.flatnonzero(counts)
    means = scores.sum(axis=1, where=allowed & scored)[queries] / counts[queries]
    chance = scores.sum(axis=1, where=scored)[queries] / scored.sum(axis=1)[queries]
    return Outcomes(key, queries, means, chance, counts[queries])


def _auc(best_scores: np.ndarray, matched: np.ndarray) -> Outcomes:
    """For each matched sentence, the share of unmatched ones whose best score it beats. Both arrays are [sentence]."""
    beaten = share_below(best_scores[matched], best_scores[~matched])
    return Outcomes(
        key=CellKey(VISIBLE, "AUC", "article", "all"),
        queries=np.flatnonzero(matched),
        values=beaten,
        chance=np.full(len(beaten), 0.5),
        candidates=np.full(len(beaten), (~matched).sum()),
    )


def _cell(key: CellKey, parts: Sequence[tuple[Outcomes, np.ndarray]]) -> Cell | None:
    """The mean over all the cell's queries, with its interval. None if it has no query."""
    values = np.concatenate([outcomes.values for outcomes, _ in parts])
    if not len(values):
        return None
    chance = np.concatenate([outcomes.chance for outcomes, _ in parts])
    candidates = np.concatenate([outcomes.candidates for outcomes, _ in parts])
    articles = np.concatenate([numbers for _, numbers in parts])
    interval = mean_interval if key.measure == SIMILARITY else share_interval
    low, high = interval(values, articles)
    return Cell(
        *key,
        value=float(values.mean()),
        low=low,
        high=high,
        chance=float(chance.mean()),
        candidates=float(candidates.mean()),
        queries=len(values),
        values=values,
        articles=articles,
    )
