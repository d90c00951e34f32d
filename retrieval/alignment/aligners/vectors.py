"""Vectors that an aligner holds in memory. They come through the vector store, so each is encoded once."""

from collections.abc import Iterable, Sequence

import numpy as np

from enrich_site.progress import Progress
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.vectors import Encoder


class VectorTable:
    """Vectors by text, or by a picture's hash."""

    def __init__(self, keys: Sequence[str], vectors: np.ndarray) -> None:
        self.row_of = {key: row for row, key in enumerate(keys)}
        self.vectors = vectors

    def of(self, keys: Iterable[str]) -> np.ndarray:
        """[key, dimension]"""
        return self.vectors[[self.row_of[key] for key in keys]]


def text_table(encoder: Encoder, texts: Iterable[str], progress: Progress) -> VectorTable:
    distinct = list(dict.fromkeys(texts))
    return VectorTable(distinct, text_vectors(encoder, distinct, progress))


def image_table(encoder: Encoder, hashes: Iterable[str], progress: Progress) -> VectorTable:
    distinct = list(dict.fromkeys(hashes))
    return VectorTable(distinct, image_vectors(encoder, distinct, progress))
