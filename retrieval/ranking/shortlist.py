"""What scoring hands to assignment and curation: a section's best pictures and their scores."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Phrase:
    """One query. `start` and `end` are the part of it that lies in its main paragraph."""

    subsection: int  # index in the section
    paragraph: int  # index in the subsection; -1 for a query made of heading or concepts
    start: int
    end: int
    concepts: tuple[int, ...]  # those it mentions, as indexes into `Shortlist.concepts`


@dataclass(frozen=True)
class Shortlist:
    """One section's candidates. `scoring.score_sections` makes it."""

    images: tuple[str, ...]  # hashes of the candidates
    phrases: tuple[Phrase, ...]
    concepts: tuple[str, ...]
    sim: np.ndarray  # [phrase, image]: softmax over the whole bank
    relevance: np.ndarray  # [subsection, image]: what the method ranks by; never negative
    confidence: np.ndarray | None  # [subsection, image]: chance that it fits, if the method can tell
    bank_size: int
