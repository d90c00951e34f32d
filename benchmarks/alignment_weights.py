"""Fit our aligner's weights on the bracketed citations of the tuning books, and write them into the package.

python -m benchmarks.alignment_weights

The figures printed are those of each book under weights fitted without it.
"""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.openstax_books import TUNING, load_books

# isort: split
from enrich_site.progress import TerminalProgress
from retrieval.alignment import joint
from retrieval.alignment.aligners import similarities
from retrieval.alignment.cues import caption_cues, pixel_cues, text_cues
from retrieval.alignment.sources import load_articles, scorable_articles
from retrieval.alignment.tables import pair_mask

SHRINKAGE = 5


def examples(book):
    """For each model, (cues by name, which sentences are right) for each cited picture."""
    articles = load_articles(book, scorable_articles(book), scoring=True)
    compare, found = similarities(articles, TerminalProgress()), {"text": [], "pixels": [], "captions": []}
    for article in articles:
        cosines, right, cues = compare(article), pair_mask(article, article.matched), {}
        added = (
            text_cues(article, cosines.concreteness),
            pixel_cues(article, cosines.pixels),
            caption_cues(article, cosines.captions),
        )
        for model, more in zip(found, added, strict=True):
            cues |= {name: np.broadcast_to(values, right.shape) for name, values in more.items()}
            for column in np.flatnonzero(right.any(axis=0)):
                found[model].append(({name: values[:, column] for name, values in cues.items()}, right[:, column]))
    return found


def fit(pictures):
    table = np.vstack([np.column_stack([*cues.values()]) for cues, _ in pictures]).astype(float)
    wanted = np.concatenate([right / right.sum() for _, right in pictures])
    picture = np.repeat(range(len(pictures)), [len(right) for _, right in pictures])

    def loss(weights):
        logits = table @ weights
        logits -= np.log(np.bincount(picture, np.exp(logits)))[picture]
        gradient = table.T @ (np.exp(logits) - wanted) + SHRINKAGE * weights
        return SHRINKAGE * weights @ weights / 2 - wanted @ logits, gradient

    weights = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(pictures[0][0], weights.round(2).tolist(), strict=True))


def main():
    books, fitted = [examples(book) for book in load_books(TUNING)], {}
    for model in books[0]:
        fitted[model], held_out = fit([picture for book in books for picture in book[model]]), []
        for left_out in books:
            weights = fit([picture for book in books if book is not left_out for picture in book[model]])
            held_out += [(softmax(sum(weights[n] * cues[n] for n in cues)), right) for cues, right in left_out[model]]
        top_1 = np.mean([right[shares.argmax()] for shares, right in held_out])
        shares, right = map(np.concatenate, zip(*held_out, strict=True))
        f1 = {
            t: 2 * right[shares >= t].sum() / (right.sum() + (shares >= t).sum()) for t in (0.1, 0.15, 0.2, 0.25, 0.3)
        }
        print(
            f"{model}: top-1 {top_1:.1%} of {len(held_out)}; F1", *(f"{f:.2f} at {t}" for t, f in f1.items()), sep=", "
        )
    Path(joint.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
