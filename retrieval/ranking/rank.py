"""The best pictures for every subsection of a book."""

from collections.abc import Sequence
from typing import NamedTuple

from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import top
from retrieval.models.books import Section
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.scoring import rank_subsections


class Ranked(NamedTuple):
    subsection: str
    rank: int
    image: str
    score: float


def rank(
    sections: Sequence[Section],
    bank: Bank,
    method: str,
    count: int,
    encoder: Encoder | None = None,
    progress: Progress = SILENT,
) -> list[Ranked]:
    return [
        Ranked(subsection.key, place, bank.names[at], float(f"{scores[at]:.6g}"))
        for subsection, scores in rank_subsections(sections, bank, method, encoder, progress)
        for place, at in enumerate(top(scores, count), 1)
    ]
