"""Our method. Its steps are:

1. Cut each subsection into passages, and choose those that the image encoder reads (`passages`).
2. Set up the kinds of evidence: passages against pixels, and against captions and labels (`channels`, `writing`).
3. Add them up for every subsection and picture (`matching`).
4. Tell how likely each of the best pictures is to belong there (`features`, `confidence`).
5. Rule out text that teaches nothing (`teaching`), and portraits of someone else (`names`).
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from enrich_site.progress import Progress
from retrieval.encoders.registry import logit_scale, sentence_encoder_for
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking import names
from retrieval.ranking.bank import Bank
from retrieval.ranking.channels import VectorChannel
from retrieval.ranking.confidence import WEIGHTS, Features, Weights, confidence
from retrieval.ranking.features import FeatureMaker
from retrieval.ranking.matching import CAPTIONED, LABELLED, PLAIN, Channels, match
from retrieval.ranking.methods.base import CandidateScores, Scorer
from retrieval.ranking.passages import most_telling, passages, without_punctuation
from retrieval.ranking.portraits import portrait_chances
from retrieval.ranking.queries import Query, texts_of
from retrieval.ranking.references import REFERENCES
from retrieval.ranking.teaching import RULED_OUT, teaching_chances
from retrieval.ranking.writing import book_language, writing_channels

PIXEL_SHARPNESS = 0.7  # times the encoder's logit scale
PIXEL_HUB_CORRECTION = 0.8
MOST_SHARPNESS = 80  # keeps exp within float32
DESCRIBED_SHARE = 0.9  # A bank is "described" if at least this share of its pictures has a caption.
RULED_OUT_FACTOR = 0.01  # Not 0, so that a fixed budget still gets the best of what is ruled out.


class EnrichScorer(Scorer):
    # The share of the passages that the image encoder reads. It is slow, so it reads few where captions do the work.
    share_read_in_described_bank = 1 / 10
    share_read_otherwise = 1.0

    def __init__(self, subsections: list[Subsection], bank: Bank, encoder: Encoder, progress: Progress) -> None:
        self.subsections = subsections
        self.bank = bank
        self.encoder = encoder
        self.captioned = np.array([bool(caption) for caption in bank.captions])  # [picture]
        is_described = self.captioned.mean() >= DESCRIBED_SHARE

        # Step 1: the queries. `self.is_read` [query] marks those that the image encoder reads.
        all_passages = self.make_queries(subsections, encoder)
        share = self.share_read_in_described_bank if is_described else self.share_read_otherwise
        marks = [most_telling(own, share) for own in all_passages]
        read_passages = [list(compress(own, marked)) for own, marked in zip(all_passages, marks, strict=True)]
        if is_described:
            self.queries = all_passages
            self.is_read = np.concatenate(marks)
        else:
            # An unread passage could find only the pictures with captions, so it is no query.
            self.queries = read_passages
            self.is_read = np.ones(sum(self.query_counts()), bool)

        # Step 2: the kinds of evidence.
        pixels = _pixel_channel(read_passages, bank, encoder, progress)
        self.writing = None
        self.channels = Channels(np.full(len(bank), PLAIN), pixels)
        if any(bank.captions) or any(bank.labels):
            self.writing = writing_channels(subsections, self.queries, bank.captions, bank.labels, progress)
            kinds = np.select([self.captioned, self.writing.has_terms], [CAPTIONED, LABELLED], PLAIN)
            self.channels = Channels(kinds, pixels, self.writing.meaning, self.writing.words)

        # Step 3: the scores. A ranking needs no more.
        self.matches = match(self.channels, progress)

    @classmethod
    def make_queries(cls, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
        return [passages(subsection) for subsection in subsections]

    def rankings(self) -> Iterator[np.ndarray]:
        """The softmax of each subsection's scores."""
        for scores in self.matches.scores:
            shares = np.exp(scores - scores.max(), dtype=float)
            yield shares / shares.sum()

    def candidate_scores(self, section: slice, best: np.ndarray, weights: Weights | None = None) -> CandidateScores:
        features = self.features(section, best)
        is_ruled_out = self.ruled_out(section, features)
        log_sums = self._feature_maker.log_sums[section, None]
        return CandidateScores(
            pictures=best,
            sim=self._sim(self.query_rows(section), best),
            relevance=np.exp(self.matches.scores[section, best] - log_sums),
            confidence=confidence(features, weights or WEIGHTS) * np.where(is_ruled_out, RULED_OUT_FACTOR, 1),
        )

    def features(self, section: slice, pictures: np.ndarray) -> Features:
        """Step 4: each feature [subsection, picture], for one whole section and any places in the bank."""
        features = self._feature_maker.features(section, pictures)
        subsections = self.subsections[section]
        candidates = np.tile(np.arange(len(pictures)), (len(subsections), 1))
        captions = [self.bank.captions[picture] for picture in pictures]
        language = self.writing.language if self.writing else ""
        by_names = names.name_features(subsections, candidates, captions, language, self._portraits[pictures])
        for place, name in enumerate(names.FEATURES):
            features[f"name: {name}"] = by_names[..., place]
        return features

    def ruled_out(self, section: slice, features: Features) -> np.ndarray:
        """Step 5: marks [subsection, picture]."""
        teaches_nothing = self._teaching[section, None] < RULED_OUT
        by_names = np.dstack([features[f"name: {name}"] for name in names.FEATURES])
        return teaches_nothing | names.shows_another_person(by_names)

    @cached_property
    def _feature_maker(self) -> FeatureMaker:
        return FeatureMaker(self.subsections, self.channels, self.matches)

    @cached_property
    def _portraits(self) -> np.ndarray:
        return portrait_chances(self.channels.pixels.pictures, self.encoder)

    @cached_property
    def _teaching(self) -> np.ndarray:
        encoder = self.writing.encoder if self.writing else sentence_encoder_for([book_language(self.subsections)])
        return teaching_chances(self.subsections, encoder)

    def _sim(self, rows: slice, pictures: np.ndarray) -> np.ndarray:
        """sim(i, t) as [query, candidate]: a mix of each query's softmax by pixels and its softmax by captions."""
        is_read = self.is_read[rows]
        # The pixel channel has rows only for the queries that were read.
        read_before = self.is_read[: rows.start].sum()
        pixel_rows = read_before + np.arange(is_read.sum())
        by_pixels = np.zeros((len(is_read), len(pictures)))
        by_pixels[is_read] = self.channels.pixels.sim(pixel_rows, pictures)
        if self.writing is None or not self.captioned.any():
            return by_pixels

        # Captions weigh as much as the share of the bank that has them. An unread query has nothing else.
        caption_weight = np.where(is_read, self.captioned.mean(), 1)[:, None]  # [query, 1]
        by_captions = self.writing.meaning.sim(rows, pictures) * (self.channels.kinds[pictures] != PLAIN)
        return (1 - caption_weight) * by_pixels + caption_weight * by_captions


def _pixel_channel(queries: list[list[Query]], bank: Bank, encoder: Encoder, progress: Progress) -> VectorChannel:
    """Each subsection's queries against the pictures, both as the image encoder sees them."""
    picture_vectors = image_vectors(encoder, bank.images, progress)
    query_texts = texts_of(queries)
    texts = [without_punctuation(text) for text in query_texts + REFERENCES]
    vectors = text_vectors(encoder, texts, progress)
    query_vectors, reference_vectors = np.split(vectors, [len(query_texts)])

    counts = [len(own) for own in queries]
    sharpness = min(PIXEL_SHARPNESS * logit_scale(encoder), MOST_SHARPNESS)
    return VectorChannel(query_vectors, counts, reference_vectors, picture_vectors, sharpness, PIXEL_HUB_CORRECTION)
