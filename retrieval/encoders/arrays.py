"""Array helpers shared by encoders and scoring."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """The rows scaled to length 1; a row of zeros stays."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def top(scores: np.ndarray, count: int) -> np.ndarray:
    """Indexes of the highest scores of a vector, best first; ties go to the lower index."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    # The best of a sample is a floor that spares sorting nearly all of a long vector.
    sample = scores[:: max(1, len(scores) // (count * 256))]
    kept = np.flatnonzero(scores >= np.partition(sample, -count)[-count])
    return kept[np.argsort(-scores[kept], kind="stable")[:count]]
