"""Importing books: the operation behind the page, the API and the command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.store import Stored, slug_for, store_book
from retrieval.books.structure import Levels, Manuscript
from retrieval.readers.formats import open_books

MAX_BLOCKS = 200_000


def import_books(
    path: Path, slug: str = "", *, progress: Progress = SILENT, encoding: str = "", **choices: Any
) -> list[Stored]:
    """Every book is read and checked before any is stored, so a broken file leaves nothing behind."""
    with open_books(path, progress, encoding) as manuscripts:
        for manuscript in manuscripts:
            manuscript.encoding = encoding
        return store_books(check_books(manuscripts, path.name, slug), progress, slug, **choices)


def store_books(
    manuscripts: list[Manuscript],
    progress: Progress,
    slug: str = "",
    title: str = "",
    subject: str = "",
    levels: Sequence[int] | None = None,
    user_id: int | None = None,
) -> list[Stored]:
    for manuscript in manuscripts:
        manuscript.subject = subject or manuscript.subject
    if title and len(manuscripts) == 1:
        manuscripts[0].title = title
    chosen = Levels(*levels) if levels else None
    return [store_book(each, slug, chosen, progress, user_id) for each in manuscripts]


def check_books(manuscripts: list[Manuscript], name: str, slug: str = "") -> list[Manuscript]:
    """The manuscripts to store. Among several, a slug picks one."""
    for manuscript in manuscripts:
        if not any(block.teaching and block.kind not in ("heading", "figure") for block in manuscript.blocks):
            raise InputError(f"{name} has no teaching text.")
        if len(manuscript.blocks) > MAX_BLOCKS:
            raise InputError(f"{name} has more than {MAX_BLOCKS:,} paragraphs.")
    slugs = [slug_for(manuscript) for manuscript in manuscripts]
    if len(set(slugs)) < len(slugs):
        raise InputError(f"{name} holds two books with the same title.")
    if not slug or len(manuscripts) == 1:
        return manuscripts
    if slug not in slugs:
        raise InputError(f"{name} holds several books, so a slug must pick one of them: {', '.join(slugs)}.")
    return [manuscripts[slugs.index(slug)]]
