"""What an aligner makes of each picture: for `enrich align`, the reading view, screening and highlighting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.aligners import chooser
from retrieval.alignment.articles import Article, any_caption
from retrieval.alignment.methods import CAPTION_METHODS
from retrieval.encoders.arrays import top


class Guess(NamedTuple):
    image: str  # its name
    rank: int
    sentence: str
    score: float
    chosen: bool
    article: int  # its number
    row: int  # the sentence's index in the article
    column: int  # the picture's


def best_sentences(articles: Sequence[Article], method: str, count: int, progress: Progress = SILENT) -> list[Guess]:
    """The best sentences for each picture. A picture that belongs to none has none `chosen`."""
    if not articles:
        raise InputError("There is nothing to align: no section has both text and pictures of its own.")
    require_captions(articles, method)
    choose = chooser(method, articles, progress)
    guesses = []
    for article in progress.track(articles, "Aligning"):
        alignment = choose(article)
        for column, picture in enumerate(article.pictures):
            scores = alignment.scores[:, column]
            if np.isnan(scores).any():
                continue
            for rank, row in enumerate(top(scores, count).tolist(), 1):
                guess = Guess(
                    image=picture.name,
                    rank=rank,
                    sentence=article.sentences[row].text,
                    score=float(f"{scores[row]:.4g}"),
                    chosen=bool(alignment.chosen[row, column]),
                    article=article.number,
                    row=row,
                    column=column,
                )
                guesses.append(guess)
    return guesses


def require_captions(articles: Sequence[Article], method: str) -> None:
    if method in CAPTION_METHODS and not any_caption(articles):
        raise InputError(f"The method {method} reads captions, and these pictures have none in the chosen set.")
