"""Our aligner: a conditional logit that shares each picture out among its article's sentences.

No Django here. `python -m benchmarks.alignment_weights` fits the weights.
"""

import json
from importlib.resources import files

import numpy as np

from retrieval.alignment.articles import Article
from retrieval.alignment.cues import Similarities, meaning_cues, picture_text_cues, pixel_cues, text_cues, word_cues
from retrieval.alignment.logit import Cues, CueWeights, shares
from retrieval.alignment.relatedness import RELATED, chance_related, lead

Weights = dict[str, CueWeights]  # of the models "text", "pixels" and "captions"

WEIGHTS: Weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())
LIKELY = 0.15  # A sentence below this with every picture has no picture.


def probabilities(article: Article, similarities: Similarities, weights: Weights = WEIGHTS) -> np.ndarray:
    """How likely each sentence is to be the one that each picture shows. What a column lacks of 1 is "none"."""
    cues = all_cues(article, similarities)
    picture_leads = leads(similarities)
    by_pixels = shares(cues, weights["pixels"]) * chance_related(pixels=picture_leads["pixels"])
    captioned = ~np.isnan(similarities.captions[0])
    if not captioned.any():
        return by_pixels
    by_both = shares(cues, weights["captions"]) * chance_related(**picture_leads)
    return np.where(captioned, by_both, by_pixels)


def all_cues(article: Article, similarities: Similarities) -> Cues:
    """The cues of all three models. Those of captions are left out if no picture has one."""
    cues = text_cues(article, similarities.concreteness)
    cues |= pixel_cues(article, similarities.pixels)
    cues |= picture_text_cues(article)
    if any(article.captions):
        cues |= meaning_cues(article, similarities)
        cues |= word_cues(article)
    return cues


def leads(similarities: Similarities) -> dict[str, np.ndarray]:
    """For each picture, how far its best sentence is ahead of the reference sentences."""
    return {
        "pixels": lead(similarities.pixels, similarities.reference_pixels),
        "caption": lead(similarities.captions, similarities.reference_captions),
    }


def likely_pairs(probabilities: np.ndarray) -> np.ndarray:
    """Which pairs match: the likely sentences of those pictures that probably have one."""
    return (probabilities >= LIKELY) & (probabilities.sum(axis=0) >= RELATED)


def text_only(article: Article, similarities: Similarities) -> np.ndarray:
    """The baseline, which gives every picture the same answer."""
    by_text = shares(text_cues(article, similarities.concreteness), WEIGHTS["text"])
    return np.repeat(by_text, len(article.pictures), axis=1)
