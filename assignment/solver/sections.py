"""A section's scores, read as the paper's S and cov over the units of text that take pictures.

Arrays are commented with their axes. An `image` or a `unit` is an index into `images` or `units`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrieval.ranking.shortlist import Phrase, Shortlist

# As a multiple of `typical_match`; below 1, so that some concept is always covered. See docs/methods.md.
TAU = 0.95


class Unit(NamedTuple):
    """A subsection, or one paragraph of it, and how many pictures it gets."""

    subsection: int
    paragraph: int | None
    budget: int


class ScoredSection:
    """One section's shortlisted pictures, with their similarity to its units and the concepts that they cover."""

    def __init__(
        self,
        shortlist: Shortlist,
        units: Sequence[Unit],
        tau: float | None = None,
        covers: list[frozenset[str]] | None = None,
    ) -> None:
        """`covers` has each picture's concepts. Without it they follow from the paper's cov."""
        self.shortlist = shortlist
        self.units = units
        self.images = shortlist.images
        self.sim = shortlist.sim  # [phrase, image]
        self.mentions = self._mentions()  # [phrase, concept]
        self.typical_match = self._typical_match()
        self.tau = TAU * self.typical_match if tau is None else tau
        self.phrases_of_unit = [self._phrases_of(unit) for unit in units]
        self.covers = self._covered_concepts() if covers is None else covers  # for each image

    @property
    def budget(self) -> int:
        """How many pictures the whole section gets."""
        return sum(unit.budget for unit in self.units)

    def similarity(self, unit: int) -> np.ndarray:
        """[image]: S({i}, u), the sum of sim over the unit's phrases (equation 5)."""
        phrases = self.phrases_of_unit[unit]
        return self.sim[phrases].sum(axis=0, dtype=float)

    def coverage(self, unit: int) -> np.ndarray:
        """[image]: C({i}, u), how many concepts the picture covers in the unit's phrases (equation 6)."""
        return self.cov(self.phrases_of_unit[unit]).sum(axis=1)

    def cov(self, phrases: Sequence[int]) -> np.ndarray:
        """[image, concept]: whether one of these phrases mentions the concept and has sim above tau."""
        matches = self.sim[phrases] > self.tau  # [phrase, image]
        matching_mentions = matches.T @ self.mentions[phrases]  # [image, concept]
        return matching_mentions > 0

    def fit_chances(self, unit: int) -> np.ndarray:
        """[image]: the chance that the picture fits the unit."""
        confidence = self.shortlist.confidence  # [subsection, image]
        assert confidence is not None, "the enrich system needs the scores of the enrich method"
        return confidence[self.units[unit].subsection] * self._share_of_best_match(unit)

    def passage(self, unit: int, image: int) -> Phrase | None:
        """The phrase of the unit's paragraphs that the picture matches best. None if the unit has only a heading."""
        phrases = self.shortlist.phrases
        in_paragraphs = [index for index in self.phrases_of_unit[unit] if phrases[index].paragraph >= 0]
        if not in_paragraphs:
            return None
        best = self.sim[in_paragraphs, image].argmax()
        return phrases[in_paragraphs[best]]

    def _mentions(self) -> np.ndarray:
        mentions = np.zeros((len(self.shortlist.phrases), len(self.shortlist.concepts)), np.float32)
        for index, phrase in enumerate(self.shortlist.phrases):
            mentions[index, list(phrase.concepts)] = 1
        return mentions

    def _typical_match(self) -> float:
        """The median sim between a phrase that mentions a concept and its best picture.

        sim shrinks as the bank grows, so the defaults of tau and beta are multiples of this.
        """
        best_sim = self.sim.max(axis=1)  # [phrase]
        mentions_a_concept = self.mentions.any(axis=1)  # [phrase]
        if mentions_a_concept.any():
            best_sim = best_sim[mentions_a_concept]
        return float(np.median(best_sim))

    def _covered_concepts(self) -> list[frozenset[str]]:
        concepts = self.shortlist.concepts
        covers = []
        for is_covered in self.cov(range(len(self.shortlist.phrases))):
            covers.append(frozenset(concepts[index] for index in np.flatnonzero(is_covered)))
        return covers

    def _phrases_of_subsection(self, subsection: int) -> list[int]:
        return [index for index, phrase in enumerate(self.shortlist.phrases) if phrase.subsection == subsection]

    def _phrases_of(self, unit: Unit) -> list[int]:
        """The indexes of a unit's phrases. A paragraph too short to have one of its own borrows the nearest."""
        in_subsection = self._phrases_of_subsection(unit.subsection)
        if unit.paragraph is None:
            return in_subsection
        distances = {}
        for index in in_subsection:
            paragraph = self.shortlist.phrases[index].paragraph
            distances[index] = abs(paragraph - unit.paragraph) if paragraph >= 0 else np.inf
        nearest = min(distances.values())
        return [index for index in in_subsection if distances[index] == nearest]

    def _share_of_best_match(self, unit: int) -> np.ndarray:
        """[image]: the picture's best sim in the unit, over its best in the unit's subsection."""
        if self.units[unit].paragraph is None:
            return np.ones(len(self.images))
        in_subsection = self._phrases_of_subsection(self.units[unit].subsection)
        best_in_unit = self.sim[self.phrases_of_unit[unit]].max(axis=0)
        best_in_subsection = self.sim[in_subsection].max(axis=0)
        return best_in_unit / np.maximum(best_in_subsection, 1e-30)
