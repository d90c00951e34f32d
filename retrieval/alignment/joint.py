"""Our aligner: a conditional logit that shares each picture out among its article's sentences. No Django here.

`python -m benchmarks.alignment_weights` fits the weights.
"""

import json
from importlib.resources import files

import numpy as np
from scipy.special import softmax

from retrieval.alignment.articles import Article
from retrieval.alignment.cues import Cues, Similarities, caption_cues, pixel_cues, text_cues

WEIGHTS: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
LIKELY = 0.15  # A sentence below this with every picture has no picture.


def probabilities(article: Article, similarities: Similarities) -> np.ndarray:
    """How likely each sentence is to be the one that each picture shows."""
    cues = text_cues(article, similarities.concreteness) | pixel_cues(article, similarities.pixels)
    shares = _shares(cues, WEIGHTS["pixels"])
    if (captioned := ~np.isnan(similarities.captions[0])).any():
        described = _shares(cues | caption_cues(article, similarities.captions), WEIGHTS["captions"])
        return np.where(captioned, described, shares)
    return shares


def text_only(article: Article, similarities: Similarities) -> np.ndarray:
    """The baseline, which gives every picture the same answer."""
    shares = _shares(text_cues(article, similarities.concreteness), WEIGHTS["text"])
    return np.repeat(shares, len(article.pictures), axis=1)


def _shares(cues: Cues, weights: dict[str, float]) -> np.ndarray:
    return softmax(sum(weight * cues[name] for name, weight in weights.items()), axis=0)
