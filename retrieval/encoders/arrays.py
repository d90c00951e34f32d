"""Array helpers shared by encoders and scoring."""

import numpy as np

SAMPLE_PER_RESULT = 256


def unit(vectors: np.ndarray) -> np.ndarray:
    """The rows scaled to length 1; a row of zeros stays."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


def top(scores: np.ndarray, count: int) -> np.ndarray:
    """Indexes of the highest scores of a vector, best first; ties go to the lower index."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    # The best of a sample is a floor that spares sorting nearly all of a long vector.
    stride = max(1, len(scores) // (count * SAMPLE_PER_RESULT))
    floor = np.partition(scores[::stride], -count)[-count]
    kept = np.flatnonzero(scores >= floor)
    order = np.argsort(-scores[kept], kind="stable")
    return kept[order[:count]]
