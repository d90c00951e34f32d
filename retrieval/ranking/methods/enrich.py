"""Our method. Its steps are:

1. Cut each subsection into passages, and choose those that the image encoder reads (`passages`).
2. Set up the kinds of evidence: passages against pixels, passages against captions, and shared words (`channels`).
3. Add them up for every subsection and picture, with hubs marked down (`matching`).
4. Tell from the best scores how likely a picture is to fit (`confidence`).
"""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from enrich_site.progress import Progress
from retrieval.encoders.registry import find_sentence_encoder, logit_scale
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.channels import CaptionChannels, VectorChannel, WordChannel
from retrieval.ranking.confidence import confidence, features
from retrieval.ranking.matching import match
from retrieval.ranking.methods.base import CandidateScores, Scorer
from retrieval.ranking.passages import most_telling, passages, without_punctuation
from retrieval.ranking.queries import Query, texts_of
from retrieval.ranking.references import REFERENCES

PIXEL_SHARPNESS = 0.7  # times the encoder's logit scale
MOST_SHARPNESS = 80  # keeps exp within float32
MEANING_SHARPNESS = 17
DESCRIBED_SHARE = 0.9  # A bank is "described" if at least this share of its pictures has a caption.


class EnrichScorer(Scorer):
    # The share of the passages that the image encoder reads. It is slow, so it reads few where captions do the work.
    share_read_in_described_bank = 1 / 10
    share_read_otherwise = 1.0

    def __init__(self, subsections: list[Subsection], bank: Bank, encoder: Encoder, progress: Progress) -> None:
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
        self.pixels = _pixel_channel(read_passages, bank, encoder, progress)
        self.captions = None
        if self.captioned.any():
            meaning = _meaning_channel(self.queries, bank, progress)
            words = _word_channel(all_passages, bank, progress)
            self.captions = CaptionChannels(meaning, words)

        # Steps 3 and 4: the scores, and what confidence rests on.
        self.matches = match(self.pixels, self.captions, self.captioned, progress)
        self.features = features(self.matches, self.captioned)  # [subsection, feature]

    @classmethod
    def make_queries(cls, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
        return [passages(subsection) for subsection in subsections]

    def rankings(self) -> Iterator[np.ndarray]:
        """The softmax of each subsection's scores."""
        for scores in self.matches.scores:
            shares = np.exp(scores - scores.max(), dtype=float)
            yield shares / shares.sum()

    def candidate_scores(self, section: slice, best: np.ndarray) -> CandidateScores:
        scores = self.matches.scores[section]  # [subsection, picture]
        gaps = scores - scores.max(axis=1, keepdims=True)  # 0 for each subsection's best picture
        candidate_gaps = gaps[:, best]  # [subsection, candidate]
        return CandidateScores(
            pictures=best,
            sim=self._sim(self.query_rows(section), best),
            relevance=np.exp(candidate_gaps) / np.exp(gaps).sum(axis=1, keepdims=True),
            confidence=confidence(self.features[section], candidate_gaps),
        )

    def _sim(self, rows: slice, pictures: np.ndarray) -> np.ndarray:
        """sim(i, t) as [query, candidate]: a mix of each query's softmax by pixels and its softmax by captions."""
        is_read = self.is_read[rows]
        # The pixel channel has rows only for the queries that were read.
        read_before = self.is_read[: rows.start].sum()
        pixel_rows = read_before + np.arange(is_read.sum())
        by_pixels = np.zeros((len(is_read), len(pictures)))
        by_pixels[is_read] = self.pixels.sim(pixel_rows, pictures)
        if self.captions is None:
            return by_pixels

        # Captions weigh as much as the share of the bank that has them. An unread query has nothing else.
        caption_weight = np.where(is_read, self.captioned.mean(), 1)[:, None]  # [query, 1]
        by_captions = self.captions.meaning.sim(rows, pictures) * self.captioned[pictures]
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
    return VectorChannel(query_vectors, counts, reference_vectors, picture_vectors, sharpness)


def _meaning_channel(queries: list[list[Query]], bank: Bank, progress: Progress) -> VectorChannel:
    """Each subsection's queries against the captions, both as the sentence encoder reads them."""
    query_texts = texts_of(queries)
    vectors = text_vectors(find_sentence_encoder(), query_texts + REFERENCES + bank.captions, progress)
    boundaries = [len(query_texts), len(query_texts) + len(REFERENCES)]
    query_vectors, reference_vectors, caption_vectors = np.split(vectors, boundaries)

    counts = [len(own) for own in queries]
    return VectorChannel(query_vectors, counts, reference_vectors, caption_vectors, MEANING_SHARPNESS)


def _word_channel(all_passages: list[list[Query]], bank: Bank, progress: Progress) -> WordChannel:
    """Each subsection's whole text against the captions, by the words that they share."""
    whole_texts = []
    for own in all_passages:
        whole_texts.append(" ".join(passage.text for passage in own))
    return WordChannel(whole_texts, bank.captions, progress)
