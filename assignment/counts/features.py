"""The features of section 3.2 of Singh, Zouhar and Sachan (2023), measured on plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from retrieval.books.concepts import Mentions, distinct

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class SubsectionText:
    paragraphs: Sequence[str]
    concepts: Sequence[str]


def count_mentions(section: Sequence[SubsectionText]) -> NDArray[np.intp]:
    """[subsection, concept]: how often each subsection mentions each of the section's concepts."""
    concepts = distinct(chain.from_iterable(text.concepts for text in section))
    finder = Mentions(concepts)
    counts = np.zeros((len(section), len(concepts)), np.intp)
    for subsection, text in enumerate(section):
        for concept, _, _ in finder.find("\n".join(text.paragraphs)):
            counts[subsection, concept] += 1
    return counts


def measure(section: Sequence[SubsectionText], mentions: NDArray[np.intp]) -> Floats:
    """[subsection, feature], in the order of `coefficients.FEATURES`. Shares and the position are percentages."""
    concepts = np.count_nonzero(mentions, axis=1)
    concept_mentions = mentions.sum(axis=1)
    words = [len(" ".join(text.paragraphs).split()) for text in section]
    paragraphs = [len(text.paragraphs) for text in section]
    counts = np.column_stack([concepts, concept_mentions, words, paragraphs])

    totals = counts.sum(axis=0)
    totals[0] = mentions.any(axis=0).sum()  # A concept of several subsections is one of the section.
    shares = 100 * counts / np.maximum(totals, 1)
    position = np.linspace(0, 100, len(section))
    return np.column_stack([counts, shares, position])
