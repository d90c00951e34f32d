"""What our aligner looks at. Each cue is an array that broadcasts to sentences by pictures. No Django here.

Similarities are standardised over the article's sentences, so that the weights suit any encoder's range.
"""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from retrieval.alignment.articles import Article
from retrieval.alignment.logit import Cues
from retrieval.alignment.shared_words import SharedWords, Terms, terms
from retrieval.alignment.standing import behind_rival, best_in_paragraph, log_rank, nearby, standard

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
    centred_captions: np.ndarray  # as `captions`, with the article's mean sentence taken from both sides
    openings: np.ndarray  # as `captions`, for their first sentences


def text_cues(article: Article, concreteness: np.ndarray) -> Cues:
    """Whether a sentence sounds as if it describes something visible. These never see the picture."""
    texts = article.texts
    values: dict[str, Any] = {}  # each [sentence]
    for name, pattern in WORDING.items():
        values[name] = [bool(pattern.search(text)) for text in texts]
    values["concreteness"] = standard(concreteness)
    values["length"] = np.log1p([len(text.split()) for text in texts])
    values["names"] = np.log1p([len(re.findall(r" [A-Z]", text)) for text in texts])
    paragraphs = _paragraphs(article)
    values["ends_paragraph"] = _ends_paragraph(paragraphs)
    values["paragraph_size"] = np.log(np.bincount(paragraphs))[paragraphs]
    return {name: np.array(column, np.float32)[:, None] for name, column in values.items()}


def pixel_cues(article: Article, cosines: np.ndarray) -> Cues:
    """How well a sentence, and the text around it, matches a picture's pixels. `cosines` is [sentence, picture]."""
    pixels = standard(cosines)
    other_pictures = max(len(article.pictures) - 1, 1)
    others = (pixels.sum(axis=1, keepdims=True) - pixels) / other_pictures
    return {
        "pixels": pixels,
        "pixels_in_paragraph": best_in_paragraph(pixels, _paragraphs(article)),
        "pixels_nearby": nearby(pixels),
        "pixels_of_others": others,  # A sentence that suits every picture is about none of them.
    }


def picture_text_cues(article: Article) -> Cues:
    """Whether a sentence and its paragraph use the words that were read in a picture."""
    labels = _terms([picture.text for picture in article.pictures], article)
    sentences = _terms(article.texts, article)
    words = SharedWords(sentences, labels)
    # Not standardised: one chance word of a photograph's sign must not count as a diagram's labels do.
    return {
        "labels_first_mentioned": words.first_mentions(),
        "labels_in_paragraph": _paragraph_coverage(sentences, labels, _paragraphs(article)),
        "labels_nearby": nearby(standard(words.coverage())),
    }


def meaning_cues(article: Article, similarities: Similarities) -> Cues:
    """How well a sentence, and the text around it, matches a picture's caption in meaning."""
    paragraphs = _paragraphs(article)
    caption = standard(np.nan_to_num(similarities.centred_captions))
    opening = standard(np.nan_to_num(similarities.openings))
    return {
        "caption_rank": log_rank(caption),
        "caption_in_paragraph": best_in_paragraph(caption, paragraphs),
        "caption_nearby": nearby(caption),
        "caption_behind_rival": behind_rival(caption),
        "opening_rank": log_rank(opening),
        "opening_in_paragraph": best_in_paragraph(opening, paragraphs),
        "opening_nearby": nearby(opening),
    }


def word_cues(article: Article) -> Cues:
    """Whether they use a caption's words, and are the first to."""
    paragraphs = _paragraphs(article)
    sentences = _terms(article.texts, article)
    captions = _terms(article.captions, article)
    words = SharedWords(sentences, captions)
    coverage = standard(words.coverage())
    first_mentions = standard(words.first_mentions())
    of_opening = standard(SharedWords(sentences, _terms(article.openings, article)).first_mentions())
    of_pairs = standard(SharedWords(_pairs(sentences), _pairs(captions)).first_mentions())
    first_mention_rank = log_rank(first_mentions)
    ends = _ends_paragraph(paragraphs).astype(np.float32)[:, None]
    return {
        "words_rank": log_rank(coverage),
        "words_nearby": nearby(coverage),
        "paragraph_words_behind_rival": behind_rival(standard(_paragraph_coverage(sentences, captions, paragraphs))),
        "first_mentions_rank": first_mention_rank,
        # Authors often cite at a paragraph's end, wherever in it the words came.
        "first_mentions_rank_at_end": first_mention_rank * (ends - ends.mean()),
        "first_mentions_in_paragraph": best_in_paragraph(first_mentions, paragraphs),
        "opening_words_rank": log_rank(of_opening),
        "opening_words_behind_rival": behind_rival(of_opening),
        "word_pairs": of_pairs,
        "word_pairs_in_paragraph": best_in_paragraph(of_pairs, paragraphs),
    }


def _terms(texts: list[str], article: Article) -> list[Terms]:
    """All are read as words of the article's language, as only such words can be shared with it."""
    return [terms(text, article.text_language) for text in texts]


def _pairs(texts: list[Terms]) -> list[Terms]:
    """Each text's neighbouring terms, two at a time."""
    pairs = []
    for text in texts:
        pairs.append([f"{first} {second}" for first, second in pairwise(text)])
    return pairs


def _paragraph_coverage(sentences: list[Terms], descriptions: list[Terms], paragraphs: np.ndarray) -> np.ndarray:
    """[sentence, picture]: how much of the description the sentence's whole paragraph uses."""
    joined: list[Terms] = [[] for _ in range(paragraphs[-1] + 1)]
    for paragraph, sentence in zip(paragraphs, sentences, strict=True):
        joined[paragraph] += sentence
    return SharedWords(joined, descriptions).coverage()[paragraphs]


def _paragraphs(article: Article) -> np.ndarray:
    """Each sentence's paragraph, counted from 0."""
    keys = [sentence.paragraph for sentence in article.sentences]
    return np.cumsum(np.diff(keys, prepend=keys[0]) != 0)


def _ends_paragraph(paragraphs: np.ndarray) -> np.ndarray:
    return np.diff(paragraphs, append=-1) != 0
