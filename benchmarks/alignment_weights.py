"""Fit our aligner's weights on the bracketed citations of the tuning books, and write them into the package.

python -m benchmarks.alignment_weights

The figures printed are those of each book under weights fitted without it.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.openstax_books import TUNING, load_books

# isort: split
from enrich_site.progress import TerminalProgress
from retrieval.alignment import joint
from retrieval.alignment.aligners.enrich import EnrichAligner
from retrieval.alignment.cues import caption_cues, pixel_cues, text_cues
from retrieval.alignment.sources import load_articles, scorable_articles
from retrieval.alignment.tables import pair_mask

SHRINKAGE = 5
MODELS = ("text", "pixels", "captions")  # Each has the cues of the one before, and more.
THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3)


class CitedPicture(NamedTuple):
    cues: dict[str, np.ndarray]  # by name, each [sentence]
    right: np.ndarray  # [sentence]


def cited_pictures(book):
    """{model: the book's cited pictures with that model's cues}"""
    articles = load_articles(book, scorable_articles(book), scoring=True)
    compare = EnrichAligner(articles, TerminalProgress()).similarities
    found = {model: [] for model in MODELS}
    for article in articles:
        cosines = compare(article)
        right = pair_mask(article, article.matched)  # [sentence, picture]
        added_cues = {
            "text": text_cues(article, cosines.concreteness),
            "pixels": pixel_cues(article, cosines.pixels),
            "captions": caption_cues(article, cosines.captions),
        }
        cues = {}
        for model in MODELS:
            for name, values in added_cues[model].items():
                cues[name] = np.broadcast_to(values, right.shape)
            for column in np.flatnonzero(right.any(axis=0)):
                own_cues = {name: values[:, column] for name, values in cues.items()}
                found[model].append(CitedPicture(own_cues, right[:, column]))
    return found


def fit(books, model):
    """{cue: weight} of a softmax over each picture's sentences, by penalised maximum likelihood."""
    pictures = []
    for book in books:
        pictures += book[model]
    # One row for each sentence of each picture.
    table = np.vstack([np.column_stack(list(picture.cues.values())) for picture in pictures]).astype(float)
    wanted = np.concatenate([picture.right / picture.right.sum() for picture in pictures])
    picture_of_row = np.repeat(range(len(pictures)), [len(picture.right) for picture in pictures])

    def loss(weights):
        logits = table @ weights
        logits -= np.log(np.bincount(picture_of_row, np.exp(logits)))[picture_of_row]
        gradient = table.T @ (np.exp(logits) - wanted) + SHRINKAGE * weights
        return SHRINKAGE * weights @ weights / 2 - wanted @ logits, gradient

    weights = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(pictures[0].cues, weights.round(2).tolist(), strict=True))


def print_held_out(books, model):
    hits = []
    shares = []
    right = []
    for left_out in books:
        weights = fit([book for book in books if book is not left_out], model)
        for picture in left_out[model]:
            logits = sum(weights[name] * values for name, values in picture.cues.items())
            hits.append(picture.right[logits.argmax()])
            shares.extend(softmax(logits))
            right.extend(picture.right)
    right = np.array(right)
    f1_scores = []
    for threshold in THRESHOLDS:
        chosen = np.array(shares) >= threshold
        f1 = 2 * right[chosen].sum() / (right.sum() + chosen.sum())
        f1_scores.append(f"{f1:.2f} at {threshold}")
    print(f"{model}: top-1 {np.mean(hits):.1%} of {len(hits)}; F1", *f1_scores, sep=", ")


def main():
    books = [cited_pictures(book) for book in load_books(TUNING)]
    fitted = {}
    for model in MODELS:
        fitted[model] = fit(books, model)
        print_held_out(books, model)
    Path(joint.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
