"""Importing books: the operation behind the page, the API and the command."""

from collections.abc import Sequence
from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.uploads import local_copy
from retrieval.books.own_export.take_back import take_back_insertions
from retrieval.books.previews import Preview, save_preview
from retrieval.books.store import StoredBook, slug_for, store_book
from retrieval.readers.formats import open_books
from retrieval.readers.structure import Levels, Manuscript

MAX_BLOCKS = 200_000


def import_books(
    path: Path,
    slug: str = "",
    *,
    title: str = "",
    subject: str = "",
    levels: Sequence[int] | None = None,
    encoding: str = "",
    user_id: int | None = None,
    progress: Progress = SILENT,
) -> list[StoredBook]:
    """Store the books in a file, a folder or a zip.

    Every book is read and checked before any is stored, so a broken file leaves nothing behind.
    """
    chosen_levels = Levels(*levels) if levels else None
    with open_books(path, progress, encoding) as manuscripts:
        manuscripts = _books_to_store(manuscripts, path.name, slug)
        _describe(manuscripts, title, subject)
        for manuscript in manuscripts:
            manuscript.encoding = encoding
        return [store_book(manuscript, slug, chosen_levels, progress, user_id) for manuscript in manuscripts]


def preview_or_import(
    upload: str,
    progress: Progress,
    *,
    slug: str = "",
    title: str = "",
    subject: str = "",
    encoding: str = "",
    user_id: int | None = None,
) -> Preview | list[StoredBook]:
    """Save a preview of how the upload would be cut. A format that states its own sections is stored at once."""
    with local_copy(upload) as path, open_books(path, progress, encoding) as manuscripts:
        manuscripts = _books_to_store(manuscripts, path.name, slug)
        _describe(manuscripts, title, subject)
        if manuscripts[0].levels:
            return [store_book(manuscript, slug, None, progress, user_id) for manuscript in manuscripts]
    return save_preview(manuscripts[0], upload, slug, encoding)


def _describe(manuscripts: list[Manuscript], title: str, subject: str) -> None:
    """What the user typed replaces what the file says."""
    for manuscript in manuscripts:
        manuscript.subject = subject or manuscript.subject
    if title and len(manuscripts) == 1:
        manuscripts[0].title = title


def _books_to_store(manuscripts: list[Manuscript], name: str, slug: str = "") -> list[Manuscript]:
    """Check the manuscripts, and return those to store. Among several, a slug picks one."""
    for manuscript in manuscripts:
        take_back_insertions(manuscript, name, slug_for(manuscript, slug))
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
