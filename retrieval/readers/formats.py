"""From a file, a folder or a zip to the manuscripts in it."""

import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import Source, open_source
from retrieval.readers.audit.check import COUNTERS, report_unread
from retrieval.readers.audit.files import WatchedSource, describe_unused, refuse_if_mostly_unused, unused_files
from retrieval.readers.audit.trees import count_cnxml
from retrieval.readers.chapters import read_folder
from retrieval.readers.cnxml import is_collection, read_cnxml
from retrieval.readers.layouts.unread import refuse_unread_file
from retrieval.readers.markup import MAX_TEXT_BYTES, bounded
from retrieval.readers.project import Project
from retrieval.readers.registry import ACCEPTED, FORMAT_BY_SUFFIX, FORMATS
from retrieval.readers.structure import BookFile, Manuscript


@contextmanager
def open_books(path: Path, progress: Progress = SILENT, encoding: str = "") -> Iterator[list[Manuscript]]:
    """The manuscripts can read their pictures until the block ends. `encoding` is the one the user named, if any."""
    suffix = path.suffix.lower()
    if suffix == ".zip" or not path.is_file():
        with open_source(path) as source, ExitStack() as held_open:
            yield _read_all(WatchedSource(source), progress, encoding, held_open)
        return
    if suffix not in FORMAT_BY_SUFFIX:
        refuse_unread_file(path)
        raise InputError(f"{path.name}: {_advice(suffix)}")
    path = path.resolve()
    with open_source(path.parent) as source, ExitStack() as held_open:
        source.label = "the book's folder"
        book = _read(source, path.name, progress, encoding, held_open)
        book.notes = book.lost.describe() + book.notes
        yield [book]


def _read_all(source: WatchedSource, progress: Progress, encoding: str, held_open: ExitStack) -> list[Manuscript]:
    """A folder or a zip holds OpenStax books, several books as JSON, or one book in any number of files."""
    collections = [name for name in source.names if is_collection(name)]
    if collections:
        books = [_read_collection(source, name, progress) for name in collections]
    else:
        books = _read_files(source, progress, encoding, held_open)
    unused = unused_files(source, books)
    if not collections:
        refuse_if_mostly_unused(source, unused)
    for book in books:
        book.notes = book.lost.describe() + book.notes + describe_unused(unused)
    return books


def _read_collection(source: Source, name: str, progress: Progress) -> Manuscript:
    book = read_cnxml(name, source.read, progress)
    report_unread(book, count_cnxml(name, source.read))
    return book


def _read_files(source: WatchedSource, progress: Progress, encoding: str, held_open: ExitStack) -> list[Manuscript]:
    """The books in a folder's files. A book that is joined from chapters reports what each of them left out."""
    chapters: dict[str, Manuscript] = {}

    def read(name: str, may_be_empty: bool = False, project: Project | None = None) -> Manuscript:
        chapters[name] = _read(source, name, progress, encoding, held_open, may_be_empty, project)
        return chapters[name]

    books = read_folder(source, encoding, read)
    is_joined = all(books[0] is not chapter for chapter in chapters.values())
    if is_joined:
        for name, chapter in chapters.items():
            books[0].lost.add_chapter(name, chapter.lost)
    return books


def _advice(suffix: str) -> str:
    if suffix in (".xml", ".cnxml"):
        return "give the whole OpenStax folder, or a zip of it, rather than one of its files."
    if suffix in (".doc", ".odt", ".rtf", ".pages"):
        return "save it as a Word document (.docx) first."
    return f"this kind of file cannot be read as a book. These can: {ACCEPTED}."


def _read(
    source: Source,
    path: str,
    progress: Progress,
    encoding: str,
    held_open: ExitStack,
    may_be_empty: bool = False,
    project: Project | None = None,
) -> Manuscript:
    """One file, by the reader for its suffix, and checked against a count of its own."""

    def read_beside(name: str) -> bytes:
        return source.read(posixpath.join(posixpath.dirname(path), name))

    name = posixpath.basename(path)
    suffix = PurePosixPath(path).suffix.lower()
    format_name = FORMAT_BY_SUFFIX[suffix]
    input_format = FORMATS[format_name]
    progress.start(f"Reading {name}")
    data = bounded(source.read(path, MAX_TEXT_BYTES), name) if input_format.is_text else source.read(path)
    if not (may_be_empty or data.strip()):
        raise InputError(f"{name} is empty.")
    file = BookFile(data, name, read_beside, encoding, progress, held_open, project)
    book = input_format.read(file)
    report_unread(book, COUNTERS[format_name](file))
    return book
