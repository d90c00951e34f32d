"""The mathematics of Clustered concepts: grouping queries, and merging the groups' rankings."""

import warnings
from collections.abc import Iterable

import numpy as np

CLUSTERS = 10


def cluster(vectors: np.ndarray) -> list[np.ndarray]:
    """The rows of `vectors` [query, dimension] in each k-means cluster, the largest cluster first."""
    if len(vectors) <= CLUSTERS:
        labels = np.arange(len(vectors))
    else:
        from scipy.cluster.vq import kmeans2

        with warnings.catch_warnings(action="ignore"):  # about empty clusters, which are dropped
            _, labels = kmeans2(vectors, CLUSTERS, minit="++", rng=0)
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(clusters, key=lambda rows: (-len(rows), rows[0]))


def round_robin(rankings: Iterable[np.ndarray]) -> np.ndarray:
    """Merge several scores [picture] into one: each names its next best picture in turn.

    A picture's merged score is one over its place, when pictures are ordered by when they were first named.
    """
    orders = [np.argsort(-scores, kind="stable") for scores in rankings]
    named = np.stack(orders, axis=1).ravel()  # [turn]: the picture that is named
    _, first_turns = np.unique(named, return_index=True)  # [picture]
    places = 1 + first_turns.argsort().argsort()
    return 1 / places
