"""The paper's Q3 and Q4, on cosines between a subsection's pictures and phrases."""

from collections.abc import Sequence
from math import comb

import numpy as np

from assignment.counts.features import Floats

PLACES = ("before", "present", "after")
MOST_PHRASES = 10


def best_places(pictures: Floats, phrases: Sequence[Floats]) -> tuple[Floats, Floats]:
    """How many pictures find their closest phrase in each of `PLACES`, and how many would by chance.

    `pictures` are vectors, and `phrases` holds the vectors of each place's phrases.
    """
    sizes = np.array([len(vectors) for vectors in phrases])  # [place]
    place_of_phrase = np.repeat(np.arange(len(PLACES)), sizes)
    cosines = pictures @ np.vstack(phrases).T  # [picture, phrase]
    place_of_picture = place_of_phrase[cosines.argmax(axis=1)]
    found = np.bincount(place_of_picture, minlength=len(PLACES)).astype(float)
    by_chance = len(pictures) * sizes / sizes.sum()
    return found, by_chance


def concepts_reached(pictures: Floats, phrases: Floats, mentions: Sequence[set[int]]) -> tuple[Floats, Floats]:
    """The share of the mentioned concepts in the 1, 2, … phrases closest to any picture, and in as many at random.

    `pictures` and `phrases` are vectors, and `mentions` holds each phrase's concepts.
    """
    closeness = (pictures @ phrases.T).max(axis=0)  # [phrase]
    closest_first = np.argsort(-closeness, kind="stable")
    concepts = list(set().union(*mentions))
    mentioned = np.zeros((len(concepts), len(phrases)), dtype=bool)  # [concept, rank of a phrase]
    for rank, phrase in enumerate(closest_first):
        mentioned[:, rank] = [concept in mentions[phrase] for concept in concepts]
    phrases_without = (~mentioned).sum(axis=1).tolist()  # [concept]

    reached = []
    by_chance = []
    for count in range(1, MOST_PHRASES + 1):
        drawn = min(count, len(phrases))
        reached.append(mentioned[:, :drawn].any(axis=1).mean())
        chances_to_miss = [comb(without, drawn) / comb(len(phrases), drawn) for without in phrases_without]
        by_chance.append(1 - np.mean(chances_to_miss))
    return np.array(reached), np.array(by_chance)
