"""The mathematics of our method: evidence from pixels, captions and shared words, corrected for hubs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from enrich_site.batches import batches
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import unit

# Settings, chosen on the tuning sections of benchmarks/retrieval_data.py.
CONTEXT = 0.15  # how much of its subsection's mean is mixed into a query
HUB_CORRECTION = 0.75
REFERENCE_WEIGHT = 60  # the references count as this many subsections of the book
PIXELS_ALONE = 2.0
PIXELS, MEANING, WORDS = 0.4, 0.9, 1.0  # for a picture with a caption

TILE = 2048  # pictures scored at once


class Channel(Protocol):
    def affinities(self, pictures: np.ndarray) -> np.ndarray:
        """[subsection, picture], above 0. One more row is for text on no subject in particular."""


class VectorChannel:
    """A subsection's affinity is the mean of exp(sharpness * cosine) over its queries: the best ones decide."""

    def __init__(
        self, queries: np.ndarray, sizes: Sequence[int], references: np.ndarray, items: np.ndarray, sharpness: float
    ) -> None:
        counts = np.array([*sizes, len(references)])
        owners = np.repeat(np.arange(len(counts)), counts)
        self.means = sparse.csr_array((1 / counts[owners], (owners, np.arange(len(owners)))), dtype=np.float32)
        rows = np.vstack([queries, references])
        context = unit(self.means @ rows)[owners[: len(queries)]]
        self.queries = np.float32(sharpness) * np.vstack([unit(queries + CONTEXT * context), references])
        self.items = items
        self.normalisers = np.zeros(len(rows))

    def _matches(self, queries: slice | np.ndarray, pictures: np.ndarray) -> np.ndarray:
        logits = self.queries[queries] @ self.items[pictures].T
        return np.exp(logits, out=logits)

    def affinities(self, pictures: np.ndarray) -> np.ndarray:
        matches = self._matches(slice(None), pictures)
        self.normalisers += matches @ np.ones(len(pictures), np.float32)
        return self.means @ matches

    def sim(self, queries: slice | np.ndarray, pictures: np.ndarray) -> np.ndarray:
        """Each query's softmax over all the pictures that `affinities` has seen."""
        return self._matches(queries, pictures) / self.normalisers[queries, None]


class WordChannel:
    """TF-IDF on words and pairs of words. It knows the names and terms that an encoder blurs."""

    def __init__(self, texts: Sequence[str], captions: Sequence[str], progress: Progress = SILENT) -> None:
        from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

        words = HashingVectorizer(
            stop_words="english",
            ngram_range=(1, 2),
            n_features=2**22,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        parts = progress.track(list(batches([*captions, *texts, ""], TILE)), "Reading captions")
        weights = TfidfTransformer(sublinear_tf=True).fit_transform(
            sparse.vstack([*map(words.transform, parts)], "csr")
        )
        self.captions, self.texts = weights[: len(captions)], weights[len(captions) :].T.tocsr()

    def affinities(self, pictures: np.ndarray) -> np.ndarray:
        return ((self.captions[pictures] @ self.texts).toarray().T + np.float32(0.01)) ** 3


class Matches(NamedTuple):
    scores: np.ndarray  # [subsection, picture]: what to rank by, in logits
    # Added to a picture's scores, this gives its evidence: how much better it matches the subsection than the
    # references. Unlike the score, that does not depend on the rest of the book.
    to_evidence: np.ndarray


def match(
    pixels: VectorChannel, captions: tuple[Channel, Channel] | None, captioned: np.ndarray, progress: Progress = SILENT
) -> Matches:
    """Score every picture. `captions` are the channels of meaning and of words."""
    scores = np.zeros((pixels.means.shape[0] - 1, len(captioned)), np.float32)
    to_evidence = np.zeros(len(captioned), np.float32)
    best = np.full((2, 2, len(scores)), -np.inf)  # [with caption, by all evidence or by pixels, subsection]
    progress.start("Scoring", len(captioned))
    for with_caption in (False, True):
        kind = np.flatnonzero(captioned == with_caption)
        for start in range(0, len(kind), TILE):
            tile = kind[start : start + TILE]
            parts = [_without_hubs(pixels.affinities(tile))]
            weights: tuple[float, ...] = (PIXELS_ALONE,)
            if with_caption and captions:
                parts += [_without_hubs(channel.affinities(tile)) for channel in captions]
                weights = (PIXELS, MEANING, WORDS)
            total = np.sum([weight * part for weight, part in zip(weights, parts, strict=True)], axis=0)
            scores[:, tile], to_evidence[tile] = total[:-1], -total[-1]
            highest = [total[:-1].max(axis=1), PIXELS_ALONE * parts[0][:-1].max(axis=1)]
            best[int(with_caption)] = np.maximum(best[int(with_caption)], highest)
            progress.advance(len(tile))
    if captioned.any() and not captioned.all():
        # Captions decide where captioned pictures come first, but not how often: as often as by pixels alone.
        lead, lead_by_pixels = np.quantile(best[1] - best[0], 1 - captioned.mean(), axis=1)
        shift = captioned * np.float32(lead_by_pixels - lead)
        scores += shift
        to_evidence -= shift
    return Matches(scores, to_evidence)


def _without_hubs(affinities: np.ndarray) -> np.ndarray:
    """Log affinities, marked down for a picture that suits everything. The references steady this in a short book."""
    usual = (affinities[:-1].sum(axis=0) + REFERENCE_WEIGHT * affinities[-1]) / (len(affinities) - 1 + REFERENCE_WEIGHT)
    return np.log(affinities) - HUB_CORRECTION * np.log(usual)
