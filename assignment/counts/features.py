"""The features of section 3.2 of Singh, Zouhar and Sachan (2023), measured on plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.books.concepts import Mentions, distinct

Floats = NDArray[np.float64]

COUNTED = ("concepts", "concept_mentions", "words", "paragraphs")
FEATURES = (*COUNTED, "%sec_concepts", "%sec_cmentions", "%sec_words", "%sec_paragraphs", "position")


@dataclass(frozen=True)
class Text:
    """A subsection."""

    paragraphs: Sequence[str]
    concepts: Sequence[str]


def count_mentions(section: Sequence[Text]) -> NDArray[np.intp]:
    """How often each subsection mentions each of the section's concepts."""
    concepts = distinct(concept for text in section for concept in text.concepts)
    finder = Mentions(concepts)
    counts = np.zeros((len(section), len(concepts)), np.intp)
    for row, text in zip(counts, section, strict=True):
        np.add.at(row, [index for index, _, _ in finder.find("\n".join(text.paragraphs))], 1)
    return counts


def measure(section: Sequence[Text], mentions: NDArray[np.intp]) -> Floats:
    """A row of `FEATURES` for each subsection. Shares and the position are percentages."""
    words = [sum(len(paragraph.split()) for paragraph in text.paragraphs) for text in section]
    paragraphs = [len(text.paragraphs) for text in section]
    counts = np.column_stack([np.count_nonzero(mentions, axis=1), mentions.sum(axis=1), words, paragraphs])
    totals = [mentions.any(axis=0).sum(), *counts.sum(axis=0)[1:]]
    return np.column_stack([counts, 100 * counts / np.maximum(totals, 1), np.linspace(0, 100, len(section))])
