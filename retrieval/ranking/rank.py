"""The best pictures for every subsection of a book."""

from collections.abc import Sequence
from typing import NamedTuple

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.queries import get_book
from retrieval.encoders.arrays import top
from retrieval.encoders.registry import find_encoder
from retrieval.models.images import ORIGINAL_CAPTIONS
from retrieval.ranking.bank import load_bank
from retrieval.ranking.choosing import chosen_collections, chosen_sections
from retrieval.ranking.methods import DEFAULT_METHOD, DEFAULT_TOP
from retrieval.ranking.scoring import rank_subsections


class RankingRow(NamedTuple):
    subsection: str  # its id in the source
    rank: int  # from 1
    image: str  # the name under which it was imported
    score: float
    sha256: str


def rank_book(
    slug: str,
    method: str = DEFAULT_METHOD,
    count: int = DEFAULT_TOP,
    sections: Sequence[str] = (),
    collections: Sequence[str] = (),
    caption_set: str = ORIGINAL_CAPTIONS,
    encoder: str | None = None,
    progress: Progress = SILENT,
) -> list[RankingRow]:
    """The best `count` pictures of each subsection, in reading order. No `sections` or `collections` means all."""
    if count < 1:
        raise InputError(f"Ask for at least one picture per subsection, not {count}.")
    book = get_book(slug)
    chosen = chosen_sections(book, sections)
    bank = load_bank(book, chosen_collections(collections), caption_set, progress)
    rows = []
    for subsection, scores in rank_subsections(chosen, bank, method, find_encoder(encoder), progress):
        for rank, picture in enumerate(top(scores, count), start=1):
            score = float(f"{scores[picture]:.6g}")
            rows.append(RankingRow(subsection.key, rank, bank.names[picture], score, bank.images[picture]))
    return rows
