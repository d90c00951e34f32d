"""A book that is kept as one file for each chapter."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import PurePosixPath
from urllib.parse import unquote

from enrich_site.errors import InputError
from enrich_site.sources import Source
from enrich_site.tables import decode
from retrieval.readers.blocks import set_aside_back_matter
from retrieval.readers.manuscript import opening_heading, title_from_name
from retrieval.readers.markup import MAX_TEXT_BYTES
from retrieval.readers.pictures import is_file
from retrieval.readers.registry import ACCEPTED, FORMAT_BY_SUFFIX
from retrieval.readers.structure import IN_FILE, Block, Manuscript
from retrieval.text.plain import word_set

MAX_CHAPTERS = 2000
_NOT_BOOKS = word_set(
    "readme license licence changelog contributing code_of_conduct todo package package-lock requirements robots"
)
_OPENERS = word_set("index _index readme foreword preface intro introduction")
_CLOSERS = ("conclusion", "epilogue", "afterword", "appendix", "glossary", "references", "bibliography")
# mdBook's and GitBook's, Quarto's, MkDocs's and Leanpub's lists of chapters.
_CONTENTS = ("SUMMARY.md", "_quarto.yml", "mkdocs.yml", "Book.txt")
_LISTED = re.compile(
    r"(?im)(?:\]\(<?|^[ \t]*(?:- +(?:[^:\n]*: +)?)?[\"']?)([^\s()<>\"'#:\[][^\n()<>\"'#:\[]*\.[qr]?md)\b"
)


def book_files(source: Source, encoding: str = "") -> list[str]:
    """The files that hold the book's text, in reading order."""
    paths = [PurePosixPath(name) for name in source.names if "node_modules/" not in name]
    contents_files = [path for path in paths if path.name in _CONTENTS]
    for contents in sorted(contents_files, key=_depth):
        listed = _listed_files(source, contents, encoding)
        if listed:
            return listed

    paths = _readable_files(paths)
    if not paths:
        raise InputError(f"{source.label} holds no book: no OpenStax collection, and no file such as {ACCEPTED}.")
    # Files in deeper folders, as of a saved page, belong to the outer ones.
    least_depth = min(_depth(path) for path in paths)
    chapters = [path for path in paths if _depth(path) == least_depth]
    formats = {_format_of(path) for path in chapters}
    if len(chapters) > 1 and (len(formats) > 1 or "epub" in formats):
        raise _several(source, [str(path) for path in chapters])
    if formats == {"markdown"} and (len(chapters) > 1 or chapters[0].stem.lower() in _OPENERS):
        chapters = [path for path in paths if _format_of(path) == "markdown"]
    return [str(path) for path in sorted(chapters, key=_reading_order)]


def _listed_files(source: Source, contents: PurePosixPath, encoding: str) -> list[str]:
    """The files that a list of chapters names, if they exist."""
    text = decode(source.read(str(contents), MAX_TEXT_BYTES), contents.name, encoding)
    files = []
    for link in _LISTED.findall(text):
        name = unquote(link)
        found = source.find(f"{contents.parent}/{name}") or source.find(f"{contents.parent}/docs/{name}")
        if found:
            files.append(found)
    return list(dict.fromkeys(files))


def _readable_files(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    """Those in a known format. A README or the like at the top counts only if there is nothing else."""
    top = min((_depth(path) for path in paths), default=0)
    readable = [path for path in paths if _format_of(path) and not path.name.startswith("~$")]
    books = [path for path in readable if _depth(path) > top or path.stem.lower() not in _NOT_BOOKS]
    return books or readable


def _format_of(path: PurePosixPath) -> str:
    return FORMAT_BY_SUFFIX.get(path.suffix.lower(), "")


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


def _several(source: Source, names: list[str]) -> InputError:
    listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    return InputError(f"{source.label} holds several manuscripts ({listed}). Import one at a time.")


def join_chapters(source: Source, names: list[str], read: Callable[[str], Manuscript]) -> Manuscript:
    """One book from these files. Its `original` is a zip of them, and each origin begins with the name of one."""
    if len(names) > MAX_CHAPTERS:
        raise InputError(f"{source.label} has more than {MAX_CHAPTERS:,} chapter files.")
    home = posixpath.commonpath(source.names)
    chapters = {posixpath.relpath(f"/{name}", f"/{home}"): read(name) for name in names}
    _refuse_drafts(source, chapters)

    blocks = []
    picture_readers: dict[str, Callable[[], bytes]] = {}
    for name, chapter in chapters.items():
        for block in _blocks_with_title(chapter, name):
            if block.origin:
                block.origin = f"{name}{IN_FILE}{block.origin}"
            if block.picture:
                read_picture = partial(chapter.read_picture, block.picture)
                block.picture = _name_in_book(block.picture, name, chapter)
                picture_readers[block.picture] = read_picture
            blocks.append(block)

    first = next(iter(chapters.values()))
    return Manuscript(
        title=title_from_name(home or source.label),
        blocks=set_aside_back_matter(blocks),
        format=first.format,
        read_picture=lambda picture: picture_readers[picture](),
        subject=first.subject,
        authors=first.authors,
        licence=first.licence,
        language=first.language,
        original=_zip_of_originals(chapters) if first.original else b"",
        notes=_joined_notes(chapters),
    )


def _name_in_book(picture: str, chapter_name: str, chapter: Manuscript) -> str:
    """A chapter names its pictures from its own folder. Those of a PDF are inside it."""
    if not is_file(picture):
        return picture
    folder = chapter_name if chapter.format == "pdf" else posixpath.dirname(chapter_name)
    return posixpath.normpath(posixpath.join(folder, picture))


def _zip_of_originals(chapters: dict[str, Manuscript]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, chapter in chapters.items():
            archive.writestr(zipfile.ZipInfo(name), chapter.original)
    return output.getvalue()


def _joined_notes(chapters: dict[str, Manuscript]) -> list[str]:
    """Each note once, with the files that it is about."""
    files_by_note: dict[str, list[str]] = {}
    for name, chapter in chapters.items():
        for note in chapter.notes:
            files_by_note.setdefault(note, []).append(name)
    notes = [f"Read {len(chapters)} files as chapters, in this order: {', '.join(chapters)}."]
    for note, names in files_by_note.items():
        notes.append(f"{note} ({', '.join(names)})")
    return notes


def _blocks_with_title(chapter: Manuscript, name: str) -> list[Block]:
    """A chapter's title may be its first heading, or stand in its front matter, a Title style or its file's name."""
    blocks = chapter.blocks
    title_html = escape(chapter.title, False)
    opens_with_heading = bool(blocks) and blocks[0].kind == "heading"
    if opens_with_heading and not blocks[0].teaching and any(block.teaching for block in blocks):
        blocks[0].teaching = True
    elif opens_with_heading and chapter.title in (opening_heading(blocks), title_from_name(name)):
        return blocks
    elif not opens_with_heading or blocks[0].html != title_html:
        blocks = [Block("heading", title_html, level=1), *blocks]
    # The title must outrank the other headings.
    if any(block.level == 1 for block in blocks[1:]):
        for block in blocks[1:]:
            if block.level:
                block.level = min(6, block.level + 1)
    return blocks


def _refuse_drafts(source: Source, chapters: dict[str, Manuscript]) -> None:
    """Two versions of one text are not two chapters."""
    file_of_text: dict[str, str] = {}
    for name, chapter in chapters.items():
        texts = {block.html for block in chapter.blocks if block.kind == "text" and len(block.html) > 100}
        shared_with = Counter(file_of_text[text] for text in texts if text in file_of_text)
        for other, shared in shared_with.items():
            if shared > 2 and shared * 2 > min(len(texts), len(chapters[other].blocks)):
                raise _several(source, [other, name])
        for text in texts:
            file_of_text[text] = name
