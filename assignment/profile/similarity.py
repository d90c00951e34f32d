"""The paper's Q3 and Q4, on cosines between a subsection's pictures and phrases."""

from collections.abc import Sequence
from math import comb

import numpy as np

from assignment.counts.features import Floats

PLACES = ("before", "present", "after")
MOST_PHRASES = 10


def best_places(pictures: Floats, phrases: Sequence[Floats]) -> tuple[Floats, Floats]:
    """How many pictures find their closest phrase in each of `PLACES`, and how many would by chance."""
    sizes = np.array([len(vectors) for vectors in phrases])
    place = np.repeat(np.arange(len(PLACES)), sizes)[(pictures @ np.vstack(phrases).T).argmax(axis=1)]
    return np.bincount(place, minlength=len(PLACES)).astype(float), len(pictures) * sizes / sizes.sum()


def concepts_reached(pictures: Floats, phrases: Floats, mentions: Sequence[set[int]]) -> tuple[Floats, Floats]:
    """The share of the mentioned concepts in the 1, 2, … phrases closest to any picture, and in as many at random."""
    order = np.argsort(-(pictures @ phrases.T).max(axis=0), kind="stable")
    mentioned = np.array([[concept in mentions[at] for at in order] for concept in set().union(*mentions)])
    n, sizes = len(order), [min(k, len(order)) for k in range(1, MOST_PHRASES + 1)]
    reached = [mentioned[:, :k].any(axis=1).mean() for k in sizes]
    missed = [np.mean([comb(n - times, k) / comb(n, k) for times in mentioned.sum(axis=1).tolist()]) for k in sizes]
    return np.array(reached), 1 - np.array(missed)
