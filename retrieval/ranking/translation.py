"""Word-for-word translation without a dictionary: each word's nearest among the words that are actually in use."""

from collections.abc import Sequence

import numpy as np

from enrich_site.batches import batches
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import unit
from retrieval.encoders.store import text_vectors
from retrieval.models.vectors import Encoder
from retrieval.text.plain import without_accents

SPELLING_WEIGHT = 0.5  # Scientific terms and names look alike in many languages, and the encoder knows few of them.
LEAST_LIKENESS = 0.55
WORDS_PER_STEP = 1000


def translations(
    words: Sequence[str], targets: Sequence[str], encoder: Encoder, progress: Progress = SILENT
) -> dict[str, str]:
    """For each word that has one, the target closest to it in meaning and spelling. The encoder is multilingual."""
    from sklearn.feature_extraction.text import HashingVectorizer

    if not words or not targets:
        return {}
    word_meanings = _without_language(text_vectors(encoder, words, progress))
    target_meanings = _without_language(text_vectors(encoder, targets, progress))
    speller = HashingVectorizer(
        analyzer="char_wb", ngram_range=(2, 3), preprocessor=without_accents, alternate_sign=False, dtype=np.float32
    )
    word_spellings = speller.transform(words)
    target_spellings = speller.transform(targets).T.tocsr()

    found = {}
    for places in batches(list(range(len(words))), WORDS_PER_STEP):
        likeness = word_meanings[places] @ target_meanings.T  # [word, target]
        likeness += SPELLING_WEIGHT * (word_spellings[places] @ target_spellings).toarray()
        for place, row in zip(places, likeness, strict=True):
            if row.max() >= LEAST_LIKENESS:
                found[words[place]] = targets[row.argmax()]
    return found


def _without_language(vectors: np.ndarray) -> np.ndarray:
    """All single words of a language lie close together, so what they share is taken out."""
    if len(vectors) == 1:
        return vectors
    return unit(vectors - vectors.mean(axis=0))
