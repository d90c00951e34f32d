"""A scorer turns subsections into queries, fetches the vectors and hands them to the mathematics."""

from collections.abc import Iterator
from itertools import accumulate, compress, islice, pairwise

import numpy as np

from enrich_site.progress import Progress
from retrieval.encoders.registry import find_sentence_encoder, logit_scale
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.clusters import cluster, round_robin
from retrieval.ranking.confidence import confidence, features
from retrieval.ranking.matching import VectorChannel, WordChannel, match
from retrieval.ranking.methods import QUICK
from retrieval.ranking.passages import most_telling, passages, without_punctuation
from retrieval.ranking.queries import subsection_queries
from retrieval.ranking.references import REFERENCES
from retrieval.ranking.softmax import BankSoftmax

PIXEL_SHARPNESS = 0.7  # times the encoder's logit scale
MOST_SHARPNESS = 80  # keeps exp within float32
MEANING_SHARPNESS = 17
MOSTLY_CAPTIONED = 0.9


class PaperScorer:
    """The sum, over a subsection's queries, of their softmax over the bank."""

    def __init__(self, subsections: list[Subsection], bank: Bank, method: str, encoder: Encoder, progress: Progress):
        images = image_vectors(encoder, bank.images, progress)
        self.queries = subsection_queries(method, subsections, encoder)
        self.starts = [0, *accumulate(map(len, self.queries))]
        vectors = text_vectors(encoder, [query.text for own in self.queries for query in own], progress)
        self.groups = None
        if method == "clustered-concepts":
            self.groups = [[rows + at for rows in cluster(vectors[at:end])] for at, end in pairwise(self.starts)]
            vectors = vectors[np.concatenate([rows for own in self.groups for rows in own])]
        self.softmax = BankSoftmax(vectors, images, logit_scale(encoder))

    def rankings(self) -> Iterator[np.ndarray]:
        if self.groups is None:
            return self.softmax.sums([len(own) for own in self.queries])
        sums = self.softmax.sums([len(rows) for own in self.groups for rows in own])
        return (round_robin(islice(sums, len(own))) for own in self.groups)

    def details(self, first: int, last: int, best: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, None]:
        """Candidates, sim, relevance and confidence for a run of subsections that `rankings` has passed."""
        rows = slice(self.starts[first], self.starts[last])
        images = np.union1d(best, self.softmax.best[rows])
        sim = self.softmax.sim(rows, images)
        return images, sim, np.add.reduceat(sim, np.array(self.starts[first:last]) - rows.start), None


class EnrichScorer:
    """Our method. The image encoder is slow, so it reads only a few passages where captions do most of the work."""

    def __init__(self, subsections: list[Subsection], bank: Bank, method: str, encoder: Encoder, progress: Progress):
        self.captioned = np.array([bool(caption) for caption in bank.captions])
        described = self.captioned.mean() >= MOSTLY_CAPTIONED
        share = (0 if described else 1 / 6) if method == QUICK else (1 / 10 if described else 1)
        everything = [passages(subsection) for subsection in subsections]
        chosen = [most_telling(own, share) for own in everything]
        self.queries = (
            everything if described else [list(compress(*pair)) for pair in zip(everything, chosen, strict=True)]
        )
        self.starts = [0, *accumulate(map(len, self.queries))]
        texts = [query.text for own in self.queries for query in own]
        self.seen = np.concatenate(chosen) if described else np.ones(len(texts), bool)  # by the image encoder

        images = image_vectors(encoder, bank.images, progress)
        vectors = text_vectors(
            encoder, [*map(without_punctuation, [*compress(texts, self.seen), *REFERENCES])], progress
        )
        queries, references = np.split(vectors, [-len(REFERENCES)])
        sharpness = min(PIXEL_SHARPNESS * logit_scale(encoder), MOST_SHARPNESS)
        self.pixels = VectorChannel(queries, [own.sum() for own in chosen], references, images, sharpness)
        self.captions = None
        if self.captioned.any():
            vectors = text_vectors(find_sentence_encoder(), [*texts, *REFERENCES, *bank.captions], progress)
            queries, references, captions = np.split(vectors, [len(texts), len(texts) + len(REFERENCES)])
            self.captions = (
                VectorChannel(queries, np.diff(self.starts).tolist(), references, captions, MEANING_SHARPNESS),
                WordChannel([" ".join(query.text for query in own) for own in everything], bank.captions, progress),
            )
        self.matches = match(self.pixels, self.captions, self.captioned, progress)
        self.features = features(self.matches, self.captioned)

    def rankings(self) -> Iterator[np.ndarray]:
        """The softmax of each subsection's scores."""
        for scores in self.matches.scores:
            shares = np.exp(scores - scores.max(), dtype=float)
            yield shares / shares.sum()

    def details(
        self, first: int, last: int, images: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        rows = slice(self.starts[first], self.starts[last])
        seen = self.seen[rows]
        sim = np.zeros((len(seen), len(images)))
        sim[seen] = self.pixels.sim(self.seen[: rows.start].sum() + np.arange(seen.sum()), images)
        if self.captions:
            weight = np.where(seen, self.captioned.mean(), 1)[:, None]
            sim = (1 - weight) * sim + weight * self.captions[0].sim(rows, images) * self.captioned[images]
        gaps = self.matches.scores[first:last] - self.matches.scores[first:last].max(axis=1, keepdims=True)
        relevance = np.exp(gaps[:, images]) / np.exp(gaps).sum(axis=1, keepdims=True)
        return images, sim, relevance, confidence(self.features[first:last], gaps[:, images])
