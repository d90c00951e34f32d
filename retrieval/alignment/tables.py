"""Tables 2, 3, 6 and 7 of Alaçam et al. (2024), and the AUC, from an aligner's scores."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from retrieval.alignment.articles import Article, Pair, merge
from retrieval.alignment.methods import SIMILARITY, TO_IMAGE, TO_SENTENCE, VISIBLE
from retrieval.alignment.metrics import mean_interval, share_below, share_interval, top_k

# A sentence's score for each picture of its article, with NaN where the aligner has none.
Scorer = Callable[[Article], np.ndarray]
# (direction, measure, level, sentences), then each query's index, value, chance level and number of candidates.
Queries = tuple[tuple[str, str, str, str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Cell:
    direction: str
    measure: str
    level: str
    sentences: str
    value: float
    low: float
    high: float
    chance: float
    candidates: float
    queries: int


def measure(articles: Sequence[Article], scorer: Scorer, entire_set: bool = True) -> list[Cell]:
    """Every cell that this ground truth can fill."""
    found: dict[tuple[str, str, str, str], list[tuple[np.ndarray, ...]]] = defaultdict(list)
    best, is_matched = [], []
    for number, article in enumerate(articles):
        scores = scorer(article)
        best.append(np.where(np.isnan(scores), -np.inf, scores).max(axis=1))
        is_matched.append(pair_mask(article, article.matched).any(axis=1))
        for level in ("paired", "paragraph", "article"):
            for key, queries, *columns in _queries(article, scores, level):
                found[key].append((np.full(len(queries), number), *columns))
    homes = np.repeat(np.arange(len(articles)), [len(article.sentences) for article in articles])
    if entire_set:
        whole = merge(articles)
        first_home = {each.image: n for n, article in reversed([*enumerate(articles)]) for each in article.pictures}
        picture_homes = np.array([first_home[picture.image] for picture in whole.pictures])
        for key, queries, *columns in _queries(whole, scorer(whole), "entire set"):
            found[key].append(((homes if key[0] == TO_IMAGE else picture_homes)[queries], *columns))
    top, matched = np.concatenate(best), np.concatenate(is_matched)
    if not matched.all():
        beaten = share_below(top[matched], top[~matched])
        chance, others = np.full(len(beaten), 0.5), np.full(len(beaten), (~matched).sum())
        found[VISIBLE, "AUC", "article", "all"].append((homes[matched], beaten, chance, others))
    cells = (_cell(key, *map(np.concatenate, zip(*parts, strict=True))) for key, parts in found.items())
    return [cell for cell in cells if cell]


def pair_mask(article: Article, pairs: Collection[Pair]) -> np.ndarray:
    mask = np.zeros((len(article.sentences), len(article.pictures)), dtype=bool)
    if pairs:
        mask[tuple(zip(*pairs, strict=True))] = True
    return mask


def _queries(article: Article, scores: np.ndarray, level: str) -> Iterator[Queries]:
    if level == "paragraph" and not article.shown:
        return  # With citations, a paragraph's candidates would come from the answer.
    matched, shown = pair_mask(article, article.matched), pair_mask(article, article.shown)
    has_picture = matched.any(axis=1, keepdims=True)
    # The paper scores an unmatched sentence against the pictures that it was shown with.
    paired = np.where(has_picture, matched, shown)
    pool = {"paired": paired, "paragraph": shown}.get(level, np.ones_like(matched))
    for sentences, among in (("matched", has_picture), ("unmatched", ~has_picture)):
        yield _similarity((TO_IMAGE, SIMILARITY, level, sentences), scores, pool & among)
        yield _similarity((TO_SENTENCE, SIMILARITY, level, sentences), scores.T, (pool & among).T)
    if level == "paired":
        return
    yield from _accuracy(TO_IMAGE, level, "matched", scores, matched, pool)
    if article.shown:
        yield from _accuracy(TO_IMAGE, level, "all", scores, paired, pool)
    paragraphs = np.array([sentence.paragraph if level == "paragraph" else 0 for sentence in article.sentences])
    for paragraph in np.unique(paragraphs):
        within = pool & (paragraphs == paragraph)[:, None]
        yield from _accuracy(TO_SENTENCE, level, "matched", scores.T, matched.T, (within & has_picture).T)
        yield from _accuracy(TO_SENTENCE, level, "all", scores.T, matched.T, within.T)


def _accuracy(
    direction: str, level: str, sentences: str, scores: np.ndarray, right: np.ndarray, allowed: np.ndarray
) -> Iterator[Queries]:
    queries = np.flatnonzero((right & allowed).any(axis=1))
    for k in (1, 5):
        hits, chance = top_k(scores[queries], right[queries], allowed[queries], k)
        yield (direction, f"top-{k}", level, sentences), queries, hits, chance, allowed[queries].sum(axis=1)


def _similarity(key: tuple[str, str, str, str], scores: np.ndarray, allowed: np.ndarray) -> Queries:
    """Chance is the query's mean score with every candidate, right or wrong."""
    scored = ~np.isnan(scores)
    counts = (allowed & scored).sum(axis=1)
    queries = np.flatnonzero(counts)
    means = scores.sum(axis=1, where=allowed & scored)[queries] / counts[queries]
    chance = scores.sum(axis=1, where=scored)[queries] / scored.sum(axis=1)[queries]
    return key, queries, means, chance, counts[queries]


def _cell(
    key: tuple[str, str, str, str], homes: np.ndarray, values: np.ndarray, chance: np.ndarray, candidates: np.ndarray
) -> Cell | None:
    if not len(values):
        return None
    low, high = (mean_interval if key[1] == SIMILARITY else share_interval)(values, homes)
    return Cell(*key, float(values.mean()), low, high, float(chance.mean()), float(candidates.mean()), len(values))
