"""Which pictures are portraits, by the image encoder alone."""

import numpy as np
from scipy.special import softmax

from retrieval.encoders.registry import logit_scale
from retrieval.encoders.store import text_vectors
from retrieval.models.vectors import Encoder

PORTRAITS = [
    "a portrait of a person",
    "an old black and white portrait photograph of a man",
    "an old black and white portrait photograph of a woman",
    "a painted portrait of a famous person",
    "a headshot of a famous person",
]
OTHER_PICTURES = [
    "a diagram",
    "a chart",
    "a map",
    "a page of text",
    "a poster",
    "a cartoon",
    "an anatomical drawing",
    "a photo of an animal",
    "a photo of a plant",
    "a photo of a landscape",
    "a photo of a building",
    "a photo of an object",
    "a photo of a machine",
    "a photo of outer space",
    "a microscope image",
    "a photo of a group of people",
    "a photo of a person doing something",
    "a close-up of a part of the body",
    "a painting of a historical scene",
    "an old black and white photograph of a scene",
]


def portrait_chances(picture_vectors: np.ndarray, encoder: Encoder) -> np.ndarray:
    """[picture]: the share of each picture's softmax over the descriptions that goes to those of portraits."""
    descriptions = text_vectors(encoder, PORTRAITS + OTHER_PICTURES)
    shares = softmax(logit_scale(encoder) * (picture_vectors @ descriptions.T), axis=1)
    return shares[:, : len(PORTRAITS)].sum(axis=1)
