"""The best pictures for every subsection of a book."""

from collections.abc import Sequence
from typing import Any, NamedTuple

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


class Ranked(NamedTuple):
    subsection: str
    rank: int
    image: str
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
) -> list[Ranked]:
    """No `sections` or `collections` means all of them."""
    if count < 1:
        raise InputError(f"Ask for at least one picture per subsection, not {count}.")
    book = get_book(slug)
    chosen = chosen_sections(book, sections)
    bank = load_bank(book, chosen_collections(collections), caption_set, progress)
    return [
        Ranked(subsection.key, place, bank.names[at], float(f"{scores[at]:.6g}"), bank.images[at])
        for subsection, scores in rank_subsections(chosen, bank, method, find_encoder(encoder), progress)
        for place, at in enumerate(top(scores, count), 1)
    ]


def rank_job(progress: Progress, **choices: Any) -> dict[str, Any]:
    rows = rank_book(**choices, progress=progress)
    return {
        "message": "The ranking is ready; the API returns it with this job.",
        "rows": [row._asdict() for row in rows],
    }
