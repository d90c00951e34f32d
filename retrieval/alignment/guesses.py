"""What an aligner makes of each picture: for `enrich align`, the reading view, screening and highlighting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.articles import Article
from retrieval.alignment.choices import chooser
from retrieval.alignment.methods import CAPTION_METHODS
from retrieval.encoders.arrays import top


class Guess(NamedTuple):
    image: str  # its name
    rank: int
    sentence: str
    score: float
    chosen: bool
    article: int
    row: int
    column: int


def best_sentences(articles: Sequence[Article], method: str, count: int, progress: Progress = SILENT) -> list[Guess]:
    """The best sentences for each picture. A picture that belongs to none has none `chosen`."""
    if not articles:
        raise InputError("There is nothing to align: no section has both text and pictures of its own.")
    require_captions(articles, method)
    choose = chooser(method, articles, progress)
    guesses = []
    for article in progress.track(articles, "Aligning"):
        choice = choose(article)
        for column, scores in enumerate(choice.scores.T):
            if np.isnan(scores).any():
                continue
            for rank, row in enumerate(top(scores, count).tolist(), 1):
                score, name = float(f"{scores[row]:.4g}"), article.pictures[column].name
                chosen = bool(choice.chosen[row, column])
                guesses.append(
                    Guess(name, rank, article.sentences[row].text, score, chosen, article.number, row, column)
                )
    return guesses


def require_captions(articles: Sequence[Article], method: str) -> None:
    if method in CAPTION_METHODS and not any(caption for article in articles for caption in article.captions):
        raise InputError(f"The method {method} reads captions, and these pictures have none in the chosen set.")
