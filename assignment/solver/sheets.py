"""A section's scores, read as the paper's S and cov over the units of text that take pictures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrieval.ranking.shortlist import Phrase, Shortlist

# As a multiple of `typical_match`; below 1, so that some concept is always covered. See docs/assignment.md.
TAU = 0.95


class Unit(NamedTuple):
    """A subsection, or one paragraph of it, and how many pictures it gets."""

    subsection: int
    paragraph: int | None
    budget: int


class Sheet:
    def __init__(self, shortlist: Shortlist, units: Sequence[Unit], tau: float | None = None) -> None:
        self.shortlist, self.units, self.images = shortlist, units, shortlist.images
        self.mentions = np.zeros((len(shortlist.phrases), len(shortlist.concepts)), np.float32)
        for row, phrase in enumerate(shortlist.phrases):
            self.mentions[row, list(phrase.concepts)] = 1
        # sim shrinks as the bank grows, so the defaults of tau and beta are measured in this.
        best = shortlist.sim.max(axis=1)
        mentioning = self.mentions.any(axis=1)
        self.typical_match = float(np.median(best[mentioning] if mentioning.any() else best))
        self.tau = TAU * self.typical_match if tau is None else tau
        self.rows = [self._rows(unit.subsection, unit.paragraph) for unit in units]
        self.covers = [
            frozenset(shortlist.concepts[concept] for concept in np.flatnonzero(covered))
            for covered in self.cov(range(len(shortlist.phrases)))
        ]

    def _rows(self, subsection: int, paragraph: int | None) -> list[int]:
        """A unit's phrases. A paragraph too short to have one of its own borrows the nearest."""
        own = {row: p.paragraph for row, p in enumerate(self.shortlist.phrases) if p.subsection == subsection}
        if paragraph is None:
            return list(own)
        distance = {row: abs(at - paragraph) if at >= 0 else np.inf for row, at in own.items()}
        nearest = min(distance.values())
        return [row for row in own if distance[row] == nearest]

    def cov(self, rows: Sequence[int]) -> np.ndarray:
        """[image, concept]: one of these phrases mentions the concept and has sim above tau."""
        return (self.shortlist.sim[rows] > self.tau).T @ self.mentions[rows] > 0

    def similarity(self, unit: int) -> np.ndarray:
        """S({i}, u) for each picture (equation 5)."""
        return self.shortlist.sim[self.rows[unit]].sum(axis=0, dtype=float)

    def share(self, unit: int) -> np.ndarray:
        """How well each picture matches the unit, next to its best match in the subsection."""
        subsection, paragraph, _ = self.units[unit]
        sim = self.shortlist.sim
        if paragraph is None:
            return np.ones(len(self.images))
        return sim[self.rows[unit]].max(axis=0) / np.maximum(sim[self._rows(subsection, None)].max(axis=0), 1e-30)

    def passage(self, unit: int, image: int) -> Phrase | None:
        """The piece of the unit's paragraphs that the picture matches best."""
        rows = [row for row in self.rows[unit] if self.shortlist.phrases[row].paragraph >= 0]
        return self.shortlist.phrases[rows[self.shortlist.sim[rows, image].argmax()]] if rows else None
