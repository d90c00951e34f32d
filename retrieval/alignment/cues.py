"""What our aligner looks at. Each cue is an array that broadcasts to sentences by pictures. No Django here.

Similarities are standardised over the article's sentences, so that the weights suit any encoder's range.
"""

import re
from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve1d

from retrieval.alignment.articles import Article

Cues = dict[str, np.ndarray]

STEM = 5  # letters
NEARBY = np.exp(-np.abs(np.arange(-20, 21)) / 5)  # how much the sentences before and after count
WORDING = {
    "full_stop": re.compile(r"[.。][”\")]?$"),
    "example": re.compile(r"(?i)\b(example|instance|such as|includ\w+)\b"),
    "argues": re.compile(r"^(However|But|Yet|Thus|Therefore|So|If|Although|This|It|They|These|That)\b"),
}
CONCRETE = [
    "A woman stands in front of a red brick building.",
    "The machine has two wheels and a long metal arm.",
    "A crowd marched through the streets of the city.",
    "Water flows from the mountain lake into a river.",
    "The chart has four stages, joined by arrows.",
    "He built a small wooden ship in his workshop.",
]
ABSTRACT = [
    "This is not always the case.",
    "There are several reasons why this may matter.",
    "It is important to consider the implications.",
    "Such questions are difficult to answer in general.",
    "The concept will be discussed later.",
    "Nevertheless, opinions on the issue differ.",
]


class Similarities(NamedTuple):
    pixels: np.ndarray  # cosines, sentences by pictures
    captions: np.ndarray  # the same, with NaN for a picture without a caption
    concreteness: np.ndarray  # of each sentence: its mean cosine to CONCRETE, less that to ABSTRACT
    reference_pixels: np.ndarray  # as `pixels` and `captions`, for the reference sentences
    reference_captions: np.ndarray


def text_cues(article: Article, concreteness: np.ndarray) -> Cues:
    """Whether a sentence sounds as if it describes something visible. These never see the picture."""
    texts, paragraphs = article.texts, _paragraphs(article)
    cues = {name: [bool(pattern.search(text)) for text in texts] for name, pattern in WORDING.items()}
    values = {
        "concreteness": _standard(concreteness),
        "length": np.log1p([len(text.split()) for text in texts]),
        "names": np.log1p([len(re.findall(r" [A-Z]", text)) for text in texts]),
        "ends_paragraph": np.diff(paragraphs, append=-1) != 0,
    }
    return {name: np.array(column, np.float32)[:, None] for name, column in (cues | values).items()}


def pixel_cues(article: Article, cosines: np.ndarray) -> Cues:
    pixels = _standard(cosines)
    others = (pixels.sum(axis=1, keepdims=True) - pixels) / max(pixels.shape[1] - 1, 1)
    return {
        "pixels": pixels,
        "pixels_in_paragraph": _best_in_paragraph(article, pixels),
        "pixels_nearby": _nearby(pixels),
        "pixels_of_others": others,  # A sentence that suits every picture is about none of them.
    }


def caption_cues(article: Article, cosines: np.ndarray) -> Cues:
    meaning = _standard(np.nan_to_num(cosines))
    words, first_mentions = map(_standard, _shared_words(article))
    return {
        "caption": meaning,
        "caption_stands_out": np.maximum(meaning - 1.5, 0),
        "caption_in_paragraph": _best_in_paragraph(article, meaning),
        "caption_behind_rival": meaning - meaning.max(axis=1, keepdims=True),
        "words_nearby": _nearby(words),
        "first_mentions": first_mentions,
    }


def _shared_words(article: Article) -> tuple[np.ndarray, np.ndarray]:
    """TF-IDF cosines, and the share of each caption's words that a sentence is among the first to use."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    def stems(text: str) -> list[str]:
        return [word[:STEM] for word in re.findall(r"\w+", text.lower())] or [""]

    vectors = TfidfVectorizer(analyzer=stems, sublinear_tf=True).fit_transform(article.texts + article.captions)
    sentences, captions = vectors[: len(article.sentences)].tocsc(), vectors[len(article.sentences) :]
    novelty = sentences.sorted_indices()
    novelty.data = 1 / (1 + np.arange(novelty.nnz) - np.repeat(novelty.indptr[:-1], np.diff(novelty.indptr)))
    return (sentences @ captions.T).toarray(), (novelty @ captions.power(2).T).toarray()


def _standard(values: np.ndarray) -> np.ndarray:
    return ((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)).astype(np.float32)


def _paragraphs(article: Article) -> np.ndarray:
    """Each sentence's paragraph, counted from 0."""
    keys = [sentence.paragraph for sentence in article.sentences]
    return np.cumsum(np.diff(keys, prepend=keys[0]) != 0)


def _best_in_paragraph(article: Article, values: np.ndarray) -> np.ndarray:
    paragraphs = _paragraphs(article)
    return np.maximum.reduceat(values, np.flatnonzero(np.diff(paragraphs, prepend=-1)))[paragraphs]


def _nearby(values: np.ndarray) -> np.ndarray:
    weight = convolve1d(np.ones((len(values), 1), np.float32), NEARBY, axis=0, mode="constant")
    return convolve1d(values, NEARBY, axis=0, mode="constant") / weight
