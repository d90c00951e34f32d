"""How a sentence's score stands among those of its article. Scores are [sentence, picture]. No Django here."""

import numpy as np
from scipy.ndimage import convolve1d
from scipy.stats import rankdata

NEARBY = np.exp(-np.abs(np.arange(-20, 21)) / 5)  # how much the sentences before and after count


def standard(scores: np.ndarray) -> np.ndarray:
    """Z-scores over the sentences."""
    centred = scores - scores.mean(axis=0)
    return (centred / (scores.std(axis=0) + 1e-6)).astype(np.float32)


def log_rank(scores: np.ndarray) -> np.ndarray:
    """0 for a picture's best sentence, minus log 2 for its second, and so on. Equals share their ranks."""
    return -np.log(rankdata(-scores, axis=0), dtype=np.float32)


def best_in_paragraph(scores: np.ndarray, paragraphs: np.ndarray) -> np.ndarray:
    """Each sentence gets the highest score of its paragraph. `paragraphs` [sentence] counts them from 0."""
    first_sentences = np.flatnonzero(np.diff(paragraphs, prepend=-1))
    best = np.maximum.reduceat(scores, first_sentences)  # [paragraph, picture]
    return best[paragraphs]


def nearby(scores: np.ndarray) -> np.ndarray:
    """Each sentence gets the mean of those around it, weighted by `NEARBY`."""
    weight = convolve1d(np.ones((len(scores), 1), np.float32), NEARBY, axis=0, mode="constant")
    return convolve1d(scores, NEARBY, axis=0, mode="constant") / weight


def behind_rival(scores: np.ndarray) -> np.ndarray:
    """0 for the picture that suits a sentence best, and less for the others."""
    return scores - scores.max(axis=1, keepdims=True)
