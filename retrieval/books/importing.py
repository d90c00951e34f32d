"""Importing books: the operation behind the page, the API and the command."""

from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.store import Stored, slug_for, store_book
from retrieval.books.structure import Levels, Manuscript
from retrieval.readers.formats import open_books

MAX_BLOCKS = 200_000


def import_books(path: Path, slug: str = "", levels: Levels | None = None, progress: Progress = SILENT) -> list[Stored]:
    """Every book is read before any is stored, so a broken file leaves nothing behind."""
    with open_books(path, progress) as manuscripts:
        return store_books(manuscripts, path.name, slug, levels, progress)


def store_books(
    manuscripts: list[Manuscript], name: str, slug: str, levels: Levels | None, progress: Progress
) -> list[Stored]:
    slugs = [slug_for(manuscript) for manuscript in manuscripts]
    if len(set(slugs)) < len(slugs):
        raise InputError(f"{name} holds two books with the same title.")
    if slug and len(manuscripts) > 1:
        if slug not in slugs:
            raise InputError(f"{name} holds several books, so a slug must pick one of them: {', '.join(slugs)}.")
        manuscripts = [manuscripts[slugs.index(slug)]]
    for manuscript in manuscripts:
        if not any(block.teaching and block.kind not in ("heading", "figure") for block in manuscript.blocks):
            raise InputError(f"{name} has no teaching text.")
        if len(manuscript.blocks) > MAX_BLOCKS:
            raise InputError(f"{name} has more than {MAX_BLOCKS:,} paragraphs.")
    return [store_book(manuscript, slug, levels, progress) for manuscript in manuscripts]
