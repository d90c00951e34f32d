"""A book that is kept as one file for each chapter."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Callable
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
from retrieval.readers.structure import IN_FILE, Block, Manuscript
from retrieval.readers.suffixes import ACCEPTED, FORMATS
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
    """In reading order. Files in deeper folders, as of a saved page, belong to the outer ones."""
    paths = [PurePosixPath(name) for name in source.names if "node_modules/" not in name]
    for contents in sorted((path for path in paths if path.name in _CONTENTS), key=lambda path: len(path.parts)):
        text = decode(source.read(str(contents), MAX_TEXT_BYTES), contents.name, encoding)
        named = (unquote(name) for name in _LISTED.findall(text))
        found = (source.find(f"{contents.parent}/{n}") or source.find(f"{contents.parent}/docs/{n}") for n in named)
        if listed := list(dict.fromkeys(filter(None, found))):
            return listed
    top = min((len(path.parts) for path in paths), default=0)
    paths = [path for path in paths if path.suffix.lower() in FORMATS and not path.name.startswith("~$")]
    paths = [path for path in paths if len(path.parts) > top or path.stem.lower() not in _NOT_BOOKS] or paths
    if not paths:
        raise InputError(f"{source.label} holds no book: no OpenStax collection, and no file such as {ACCEPTED}.")
    depth = min(len(path.parts) for path in paths)
    outer = [path for path in paths if len(path.parts) == depth]
    kinds = {FORMATS[path.suffix.lower()] for path in outer}
    if len(outer) > 1 and (len(kinds) > 1 or "epub" in kinds):
        raise _several(source, [str(path) for path in outer])
    if kinds == {"markdown"} and (len(outer) > 1 or outer[0].stem.lower() in _OPENERS):
        outer = [path for path in paths if FORMATS[path.suffix.lower()] == "markdown"]
    return [str(path) for path in sorted(outer, key=lambda path: list(map(_rank, path.with_suffix("").parts)))]


def _rank(name: str) -> tuple[int, list[str]]:
    """Chapter 2 comes before chapter 10, a preface before both and an appendix after."""
    name = name.lower()
    group = -1 - ("index" in name or name == "readme") if name in _OPENERS else 0
    group = next((at for at, closer in enumerate(_CLOSERS, 1) if name.startswith(closer)), group)
    return group, [piece.zfill(12) if piece.isdecimal() else piece for piece in re.findall(r"\d+|[^\W\d_]+", name)]


def _several(source: Source, names: list[str]) -> InputError:
    listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    return InputError(f"{source.label} holds several manuscripts ({listed}). Import one at a time.")


def join_chapters(source: Source, names: list[str], read: Callable[[str], Manuscript]) -> Manuscript:
    """Its `original` is a zip of the files, and each origin begins with the name of one."""
    if len(names) > MAX_CHAPTERS:
        raise InputError(f"{source.label} has more than {MAX_CHAPTERS:,} chapter files.")
    home = posixpath.commonpath(source.names)
    readers: dict[str, tuple[Callable[[str], bytes], str]] = {}
    chapters = {posixpath.relpath(f"/{name}", f"/{home}"): read(name) for name in names}
    _refuse_drafts(source, chapters)
    first = next(iter(chapters.values()))
    book = Manuscript(
        title_from_name(home or source.label), [], first.format, lambda name: readers[name][0](readers[name][1])
    )
    for about in "authors", "licence", "language", "subject":
        setattr(book, about, getattr(first, about))
    book.notes = [f"Read {len(chapters)} files as chapters, in this order: {', '.join(chapters)}."]
    for note in dict.fromkeys(note for chapter in chapters.values() for note in chapter.notes):
        book.notes.append(f"{note} ({', '.join(name for name, each in chapters.items() if note in each.notes)})")
    with zipfile.ZipFile(originals := io.BytesIO(), "w") as archive:
        for name, chapter in chapters.items():
            archive.writestr(zipfile.ZipInfo(name), chapter.original)
            for block in _titled(chapter, name):
                block.origin = block.origin and f"{name}{IN_FILE}{block.origin}"
                if own := block.picture:
                    folder = name if chapter.format == "pdf" else posixpath.dirname(name)
                    block.picture = posixpath.normpath(posixpath.join(folder, own)) if is_file(own) else own
                    readers[block.picture] = chapter.read_picture, own
                book.blocks.append(block)
    set_aside_back_matter(book.blocks)
    book.original = originals.getvalue() if first.original else b""
    return book


def _titled(chapter: Manuscript, name: str) -> list[Block]:
    """A chapter's title may be its first heading, or stand in its front matter, a Title style or its file's name."""
    blocks = chapter.blocks
    opens = bool(blocks) and blocks[0].kind == "heading"
    if opens and not blocks[0].teaching and any(block.teaching for block in blocks):
        blocks[0].teaching = True
    elif opens and chapter.title in (opening_heading(blocks), title_from_name(name)):
        return blocks
    elif not opens or blocks[0].html != escape(chapter.title, False):
        blocks = [Block("heading", escape(chapter.title, False), level=1), *blocks]
    if any(block.level == 1 for block in blocks[1:]):
        for block in blocks[1:]:
            block.level = block.level and min(6, block.level + 1)
    return blocks


def _refuse_drafts(source: Source, chapters: dict[str, Manuscript]) -> None:
    """Two versions of one text are not two chapters."""
    seen: dict[str, str] = {}
    for name, chapter in chapters.items():
        texts = {block.html for block in chapter.blocks if block.kind == "text" and len(block.html) > 100}
        for other, shared in Counter(seen[text] for text in texts if text in seen).items():
            if shared > 2 and shared * 2 > min(len(texts), len(chapters[other].blocks)):
                raise _several(source, [other, name])
        seen |= dict.fromkeys(texts, name)
