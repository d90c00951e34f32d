"""Clustered concepts: group a subsection's queries, then let the groups pick pictures in turn."""

import warnings
from collections.abc import Iterable

import numpy as np

CLUSTERS = 10


def cluster(vectors: np.ndarray) -> list[np.ndarray]:
    """The rows of each k-means cluster, largest first."""
    labels = np.arange(len(vectors))
    if len(vectors) > CLUSTERS:
        from scipy.cluster.vq import kmeans2

        with warnings.catch_warnings(action="ignore"):  # about empty clusters, which are dropped
            labels = kmeans2(vectors, CLUSTERS, minit="++", rng=0)[1]
    return sorted(
        (np.flatnonzero(labels == label) for label in np.unique(labels)), key=lambda rows: (-len(rows), rows[0])
    )


def round_robin(rankings: Iterable[np.ndarray]) -> np.ndarray:
    """One over the place at which each picture is first named, when the rankings name their next best in turn."""
    turns = np.stack([np.argsort(-scores, kind="stable") for scores in rankings], axis=1).ravel()
    first = np.unique(turns, return_index=True)[1]
    return 1 / (1 + first.argsort().argsort())
