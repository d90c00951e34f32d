"""From a file, a folder or a zip to the manuscripts in it."""

import gc
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import Source, open_source
from retrieval.readers.chapters import book_files, join_chapters
from retrieval.readers.cnxml import is_collection, read_cnxml
from retrieval.readers.markup import MAX_TEXT_BYTES, bounded
from retrieval.readers.structure import Manuscript
from retrieval.readers.suffixes import ACCEPTED, FORMATS


@contextmanager
def open_books(path: Path, progress: Progress = SILENT, encoding: str = "") -> Iterator[list[Manuscript]]:
    """The manuscripts can read their pictures until the block ends. `encoding` is the one the user named, if any."""
    alone = path.is_file() and path.suffix.lower() != ".zip"
    if alone and path.suffix.lower() not in FORMATS:
        raise InputError(f"{path.name}: {_advice(path.suffix.lower())}")
    path = path.resolve() if alone else path
    with open_source(path.parent if alone else path) as source:
        if alone:
            source.label = "the book's folder"
            yield [_read(source, path.name, progress, encoding)]
        elif collections := list(filter(is_collection, source.names)):
            yield [read_cnxml(name, source.read, progress) for name in collections]
        elif len(names := book_files(source, encoding)) == 1 or names[0].lower().endswith(".json"):
            yield [_read(source, name, progress, encoding) for name in names]
        else:
            read_chapter = partial(_read, source, progress=progress, encoding=encoding, may_be_empty=True)
            yield [join_chapters(source, names, read_chapter)]


def _advice(suffix: str) -> str:
    if suffix in (".xml", ".cnxml"):
        return "give the whole OpenStax folder, or a zip of it, rather than one of its files."
    if suffix in (".doc", ".odt", ".rtf", ".pages"):
        return "save it as a Word document (.docx) first."
    return f"this kind of file cannot be read as a book. These can: {ACCEPTED}."


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Parsers build millions of live objects. Scanning them again and again doubles the time for a Word file."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_garbage_collection()
def _read(source: Source, path: str, progress: Progress, encoding: str, may_be_empty: bool = False) -> Manuscript:
    """Each reader is imported when needed: together they take longer to load than a short book to read."""

    def read_beside(name: str) -> bytes:
        return source.read(posixpath.join(posixpath.dirname(path), name))

    name, kind = posixpath.basename(path), FORMATS[PurePosixPath(path).suffix.lower()]
    progress.start(f"Reading {name}")
    data = source.read(path) if kind in ("epub", "word", "pdf") else bounded(source.read(path, MAX_TEXT_BYTES), name)
    if not (may_be_empty or data.strip()):
        raise InputError(f"{name} is empty.")
    match kind:
        case "json":
            from retrieval.readers.book_json import read_book_json

            return read_book_json(data, name, read_beside, encoding)
        case "epub":
            from retrieval.readers.epub import read_epub

            return read_epub(data, name, progress)
        case "word":
            from retrieval.readers.word import read_word

            return read_word(data, name)
        case "pdf":
            from retrieval.readers.pdf import read_pdf

            return read_pdf(data, name, progress)
        case "markdown":
            from retrieval.readers.markdown import read_markdown

            return read_markdown(data, name, read_beside, encoding)
        case "html":
            from retrieval.readers.webpage import read_html

            return read_html(data, name, read_beside, encoding)
        case _:
            from retrieval.readers.plain_text import read_text

            return read_text(data, name, read_beside, encoding)
