"""Which files of a folder are the book, and in which order."""

import re
from pathlib import PurePosixPath

from enrich_site.errors import InputError
from enrich_site.sources import Source
from retrieval.readers.audit.files import WatchedSource, refuse_if_mostly_unused
from retrieval.readers.joining import ReadFile, join_chapters, several_manuscripts
from retrieval.readers.layouts.layout import Entry, Layout
from retrieval.readers.layouts.tools import find_layout
from retrieval.readers.layouts.unread import refuse_unread_folder
from retrieval.readers.markup import MAX_TEXT_BYTES
from retrieval.readers.omissions import shortened
from retrieval.readers.registry import ACCEPTED, FORMAT_BY_SUFFIX
from retrieval.readers.structure import Manuscript
from retrieval.text.plain import word_set

_NOT_BOOKS = word_set(
    "readme license licence changelog contributing code_of_conduct todo package package-lock requirements robots"
)
_OPENERS = word_set("index _index readme foreword preface intro introduction")
_CLOSERS = ("conclusion", "epilogue", "afterword", "appendix", "glossary", "references", "bibliography")
_PICTURE_SUFFIXES = word_set(".png .jpg .jpeg .gif .webp .svg .avif .heic .tif .tiff .bmp")


def read_folder(source: WatchedSource, encoding: str, read: ReadFile) -> list[Manuscript]:
    """The one book in a folder, or each of several in Book JSON."""
    layout = find_layout(source, encoding)
    if not layout:
        names = _files_by_name(source.source)  # What is only looked into does not count as used.
        if len(names) == 1 or names[0].lower().endswith(".json"):
            return [read(name) for name in names]
        layout = Layout(source, "", encoding)
        layout.entries = [Entry(name) for name in names]
    return [join_chapters(layout, read)]


def _files_by_name(source: Source) -> list[str]:
    """The files that hold the book's text, in reading order, where nothing lists them."""
    paths = _readable_files(source)
    # Files in deeper folders, as of a saved page, belong to the outer ones.
    least_depth = min(_depth(path) for path in paths)
    chapters = [path for path in paths if _depth(path) == least_depth]
    formats = {_format_of(path) for path in chapters}
    if len(chapters) > 1 and (len(formats) > 1 or "epub" in formats):
        raise several_manuscripts(source, [str(path) for path in chapters])
    if formats == {"markdown"} and (len(chapters) > 1 or chapters[0].stem.lower() in _OPENERS):
        chapters = [path for path in paths if _format_of(path) == "markdown"]
    return [str(path) for path in sorted(chapters, key=_reading_order)]


def _readable_files(source: Source) -> list[PurePosixPath]:
    """Those in a known format. A README or the like at the top counts only if there is nothing else but pictures."""
    paths = [PurePosixPath(name) for name in source.names if "node_modules/" not in name]
    top = min((_depth(path) for path in paths), default=0)
    readable = [path for path in paths if _format_of(path) and not path.name.startswith("~$")]
    books = [path for path in readable if _depth(path) > top or path.stem.lower() not in _NOT_BOOKS]
    books = [path for path in books if _format_of(path) != "json" or _may_be_book_json(source, path)]
    # Beside LaTeX, a PDF is a figure or its output, and a text file is data.
    manuscripts = [path for path in books if _format_of(path) not in ("pdf", "text")]
    refuse_unread_folder(source, [path for path in manuscripts if path.stem.lower() not in _NOT_BOOKS])
    if books:
        return books
    others = [path for path in paths if path.suffix.lower() not in _PICTURE_SUFFIXES]
    unread = [path for path in others if path not in readable and path.stem.lower() not in _NOT_BOOKS]
    if readable and not unread:
        return [path for path in readable if _format_of(path) != "json"] or readable
    refuse_if_mostly_unused(WatchedSource(source), [str(path) for path in unread])  # It names the format.
    found = f" It has {shortened([str(path) for path in unread])}." if unread else ""
    raise InputError(f"{source.label} holds no book: no OpenStax collection, and no file such as {ACCEPTED}.{found}")


def _may_be_book_json(source: Source, path: PurePosixPath) -> bool:
    """Most JSON in a book's folder is some program's settings or data."""
    try:
        data = source.read(str(path), MAX_TEXT_BYTES)
    except InputError:
        return False
    without_utf16_padding = data.replace(b"\0", b"")
    return b'"sections"' in without_utf16_padding


def _format_of(path: PurePosixPath) -> str:
    """Notebooks count as Markdown, since one book may have both."""
    name = FORMAT_BY_SUFFIX.get(path.suffix.lower(), "")
    return "markdown" if name == "notebook" else name


def _depth(path: PurePosixPath) -> int:
    return len(path.parts)


def _reading_order(path: PurePosixPath) -> list[tuple[int, list[str]]]:
    """A key by which chapter 2 comes before chapter 10, a preface before both and an appendix after."""
    key = []
    for name in path.with_suffix("").parts:
        pieces = re.findall(r"\d+|[^\W\d_]+", name.lower())
        padded = [piece.zfill(12) if piece.isdecimal() else piece for piece in pieces]
        key.append((_place_in_book(name.lower()), padded))
    return key


def _place_in_book(name: str) -> int:
    """Below 0 for what opens a book, and above for what closes it."""
    if name in ("index", "_index", "readme"):
        return -2
    if name in _OPENERS:
        return -1
    for place, closer in enumerate(_CLOSERS, 1):
        if name.startswith(closer):
            return place
    return 0
