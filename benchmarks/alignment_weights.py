"""Fit our aligner's weights on the bracketed citations of the tuning books, and write them into the package.

python -m benchmarks.alignment_weights

The figures printed are those of each book under weights fitted without it. The image encoder is slow, so it reads
only the sections that are densest in citations. The model for captions also learns from the rest, without pixels.
"""

import json
from pathlib import Path

import numpy as np

from benchmarks.alignment_labels import read_figures
from benchmarks.openstax_books import TUNING, load_books

# isort: split
from enrich_site.progress import TerminalProgress
from retrieval.alignment import joint, logit
from retrieval.alignment.aligners.enrich import CaptionMeanings, EnrichAligner
from retrieval.alignment.cues import Similarities
from retrieval.alignment.fitting import matched_choices
from retrieval.alignment.sources import load_articles, scorable_articles

SENTENCES_PER_CITATION = 50  # at most, in a section that the image encoder reads
SHRINKAGE = {"text": 5, "pixels": 5, "captions": 20}
THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3)
# With a caption, these added nothing on the tuning books.
ONLY_WITHOUT_CAPTION = {
    "concreteness",
    "length",
    "names",
    "pixels_in_paragraph",
    "pixels_nearby",
    "pixels_of_others",
    "labels_in_paragraph",
    "labels_nearby",
}


def without_pixels(article, meanings):
    """The article's similarities, with the pixels saying nothing."""
    captions = meanings.scores(article)
    nothing = np.zeros_like(captions)
    return Similarities(
        pixels=nothing,
        captions=captions,
        concreteness=np.zeros(len(captions)),
        reference_pixels=nothing,
        reference_captions=nothing,
        centred_captions=meanings.centred_scores(article),
        openings=meanings.opening_scores(article),
    )


def book_choices(book):
    """{model: the choices of the book's cited pictures}"""
    read_figures(book.sections.all())
    dense = []
    sparse = []
    for article in load_articles(book, scorable_articles(book), scoring=True):
        is_dense = len(article.sentences) <= SENTENCES_PER_CITATION * len(article.matched)
        (dense if is_dense else sparse).append(article)
    aligner = EnrichAligner(dense, TerminalProgress())
    meanings = CaptionMeanings(sparse, TerminalProgress())
    of_dense = [aligner.similarities(article) for article in dense]
    of_sparse = [without_pixels(article, meanings) for article in sparse]
    by_pixels = matched_choices(dense, of_dense, "pixels")
    by_captions = matched_choices(dense + sparse, of_dense + of_sparse, "captions")
    return {"text": by_pixels, "pixels": by_pixels, "captions": by_captions}


def cue_names(choice, model):
    """A choice has the cues of the text first, then those of pixels and labels, then those of the caption."""
    names = list(choice.cues)
    if model == "text":
        return names[: names.index("pixels")]
    if model == "pixels":
        return names[: names.index("caption_rank")]
    return [name for name in names if name not in ONLY_WITHOUT_CAPTION]


def fit(books, model):
    choices = []
    for book in books:
        choices += book[model]
    names = cue_names(books[0]["captions"][0], model)
    return logit.fit(choices, dict.fromkeys(names, 0), SHRINKAGE[model])


def print_held_out(books, model):
    hits = []
    shares = []
    right = []
    for left_out in books:
        weights = fit([book for book in books if book is not left_out], model)
        for choice in left_out[model]:
            own_shares = logit.shares(choice.cues, weights)
            hits.append(choice.right[own_shares.argmax()])
            shares.extend(own_shares)
            right.extend(choice.right)
    shares = np.array(shares)
    right = np.array(right)
    f1_scores = []
    for threshold in THRESHOLDS:
        chosen = shares >= threshold
        f1 = 2 * right[chosen].sum() / (right.sum() + chosen.sum())
        f1_scores.append(f"{f1:.2f} at {threshold}")
    print(f"{model}: top-1 {np.mean(hits):.1%} of {len(hits)}; F1", *f1_scores, sep=", ")


def main():
    books = [book_choices(book) for book in load_books(TUNING)]
    fitted = {}
    for model in SHRINKAGE:
        fitted[model] = fit(books, model)
        print_held_out(books, model)
    Path(joint.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
