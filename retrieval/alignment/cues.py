"""What our aligner looks at. Each cue is an array that broadcasts to sentences by pictures. No Django here.

Similarities are standardised over the article's sentences, so that the weights suit any encoder's range.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import convolve1d
from scipy.sparse import csc_matrix

from retrieval.alignment.articles import Article
from retrieval.alignment.logit import Cues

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
    texts = article.texts
    values: dict[str, Any] = {}  # each [sentence]
    for name, pattern in WORDING.items():
        values[name] = [bool(pattern.search(text)) for text in texts]
    values["concreteness"] = _standard(concreteness)
    values["length"] = np.log1p([len(text.split()) for text in texts])
    values["names"] = np.log1p([len(re.findall(r" [A-Z]", text)) for text in texts])
    values["ends_paragraph"] = np.diff(_paragraphs(article), append=-1) != 0
    return {name: np.array(column, np.float32)[:, None] for name, column in values.items()}


def pixel_cues(article: Article, cosines: np.ndarray) -> Cues:
    """How well a sentence, and the text around it, matches a picture's pixels. `cosines` is [sentence, picture]."""
    pixels = _standard(cosines)
    other_pictures = max(len(article.pictures) - 1, 1)
    others = (pixels.sum(axis=1, keepdims=True) - pixels) / other_pictures
    return {
        "pixels": pixels,
        "pixels_in_paragraph": _best_in_paragraph(article, pixels),
        "pixels_nearby": _nearby(pixels),
        "pixels_of_others": others,  # A sentence that suits every picture is about none of them.
    }


def caption_cues(article: Article, cosines: np.ndarray) -> Cues:
    """How well they match a picture's caption, in meaning and in words. `cosines` is [sentence, picture]."""
    meaning = _standard(np.nan_to_num(cosines))
    words, first_mentions = _shared_words(article)
    return {
        "caption": meaning,
        "caption_stands_out": np.maximum(meaning - 1.5, 0),
        "caption_in_paragraph": _best_in_paragraph(article, meaning),
        "caption_behind_rival": meaning - meaning.max(axis=1, keepdims=True),
        "words_nearby": _nearby(_standard(words)),
        "first_mentions": _standard(first_mentions),
    }


def _shared_words(article: Article) -> tuple[np.ndarray, np.ndarray]:
    """TF-IDF cosines, and the share of each caption's words that a sentence is among the first to use."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    def stems(text: str) -> list[str]:
        return [word[:STEM] for word in re.findall(r"\w+", text.lower())] or [""]

    vectors = TfidfVectorizer(analyzer=stems, sublinear_tf=True).fit_transform(article.texts + article.captions)
    sentences = vectors[: len(article.sentences)].tocsc()  # [sentence, stem]
    captions = vectors[len(article.sentences) :]  # [picture, stem]
    cosines = sentences @ captions.T  # [sentence, picture]
    first_mentions = _novelty(sentences) @ captions.power(2).T  # [sentence, picture]
    return cosines.toarray(), first_mentions.toarray()


def _novelty(sentences: csc_matrix) -> csc_matrix:
    """[sentence, stem]: 1 for the first sentence that uses the stem, 1/2 for the second, and so on."""
    novelty = sentences.sorted_indices()
    # The stored values run stem by stem, and within a stem in the order of the sentences.
    uses_of_stem = np.diff(novelty.indptr)
    first_use = np.repeat(novelty.indptr[:-1], uses_of_stem)
    earlier_uses = np.arange(novelty.nnz) - first_use
    novelty.data = 1 / (1 + earlier_uses)
    return novelty


def _standard(values: np.ndarray) -> np.ndarray:
    """Z-scores over the sentences."""
    centred = values - values.mean(axis=0)
    return (centred / (values.std(axis=0) + 1e-6)).astype(np.float32)


def _paragraphs(article: Article) -> np.ndarray:
    """Each sentence's paragraph, counted from 0."""
    keys = [sentence.paragraph for sentence in article.sentences]
    return np.cumsum(np.diff(keys, prepend=keys[0]) != 0)


def _best_in_paragraph(article: Article, values: np.ndarray) -> np.ndarray:
    """Each sentence gets the highest value of its paragraph."""
    paragraphs = _paragraphs(article)
    first_sentences = np.flatnonzero(np.diff(paragraphs, prepend=-1))
    best = np.maximum.reduceat(values, first_sentences)  # [paragraph, picture]
    return best[paragraphs]


def _nearby(values: np.ndarray) -> np.ndarray:
    """Each sentence gets the mean of those around it, weighted by `NEARBY`."""
    weight = convolve1d(np.ones((len(values), 1), np.float32), NEARBY, axis=0, mode="constant")
    return convolve1d(values, NEARBY, axis=0, mode="constant") / weight
