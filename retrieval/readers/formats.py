"""From a file, a folder or a zip to the manuscripts in it."""

import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import Source, open_source
from retrieval.readers.chapters import book_files, join_chapters
from retrieval.readers.cnxml import is_collection, read_cnxml
from retrieval.readers.markup import MAX_TEXT_BYTES, bounded
from retrieval.readers.registry import ACCEPTED, FORMAT_BY_SUFFIX, FORMATS
from retrieval.readers.structure import BookFile, Manuscript


@contextmanager
def open_books(path: Path, progress: Progress = SILENT, encoding: str = "") -> Iterator[list[Manuscript]]:
    """The manuscripts can read their pictures until the block ends. `encoding` is the one the user named, if any."""
    suffix = path.suffix.lower()
    if suffix == ".zip" or not path.is_file():
        with open_source(path) as source, ExitStack() as held_open:
            yield _read_all(source, progress, encoding, held_open)
        return
    if suffix not in FORMAT_BY_SUFFIX:
        raise InputError(f"{path.name}: {_advice(suffix)}")
    path = path.resolve()
    with open_source(path.parent) as source, ExitStack() as held_open:
        source.label = "the book's folder"
        yield [_read(source, path.name, progress, encoding, held_open)]


def _read_all(source: Source, progress: Progress, encoding: str, held_open: ExitStack) -> list[Manuscript]:
    """A folder or a zip holds OpenStax books, several books as JSON, or one book in any number of files."""
    collections = [name for name in source.names if is_collection(name)]
    if collections:
        books = [read_cnxml(name, source.read, progress) for name in collections]
        for book in books:
            book.notes += book.lost.describe()
        return books
    names = book_files(source, encoding)
    if len(names) == 1 or names[0].lower().endswith(".json"):
        return [_read(source, name, progress, encoding, held_open) for name in names]
    read_chapter = partial(_read, source, progress=progress, encoding=encoding, held_open=held_open, may_be_empty=True)
    return [join_chapters(source, names, read_chapter)]


def _advice(suffix: str) -> str:
    if suffix in (".xml", ".cnxml"):
        return "give the whole OpenStax folder, or a zip of it, rather than one of its files."
    if suffix in (".doc", ".odt", ".rtf", ".pages"):
        return "save it as a Word document (.docx) first."
    return f"this kind of file cannot be read as a book. These can: {ACCEPTED}."


def _read(
    source: Source, path: str, progress: Progress, encoding: str, held_open: ExitStack, may_be_empty: bool = False
) -> Manuscript:
    """One file, by the reader for its suffix."""

    def read_beside(name: str) -> bytes:
        return source.read(posixpath.join(posixpath.dirname(path), name))

    name = posixpath.basename(path)
    suffix = PurePosixPath(path).suffix.lower()
    input_format = FORMATS[FORMAT_BY_SUFFIX[suffix]]
    progress.start(f"Reading {name}")
    data = bounded(source.read(path, MAX_TEXT_BYTES), name) if input_format.is_text else source.read(path)
    if not (may_be_empty or data.strip()):
        raise InputError(f"{name} is empty.")
    book = input_format.read(BookFile(data, name, read_beside, encoding, progress, held_open))
    book.notes = book.lost.describe() + book.notes
    return book
