"""One book from one file for each chapter."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape
from typing import Protocol

from enrich_site.errors import InputError
from enrich_site.sources import Source
from retrieval.readers.blocks import set_aside_back_matter
from retrieval.readers.dialects.cross_references import resolve_references
from retrieval.readers.layouts.layout import MAX_CHAPTERS, Entry, Layout
from retrieval.readers.manuscript import manuscript, opening_heading, title_from_name
from retrieval.readers.pictures import is_file
from retrieval.readers.project import Project
from retrieval.readers.structure import IN_FILE, Block, Manuscript

_NOTE_LINK = re.compile(r'(<a role="doc-noteref" href="#note-)')


class ReadFile(Protocol):
    def __call__(self, name: str, may_be_empty: bool = False, project: Project | None = None) -> Manuscript: ...


def join_chapters(layout: Layout, read: ReadFile) -> Manuscript:
    """The book's `original` is a zip of its files, and each origin begins with the name of one."""
    source = layout.source
    if len(layout.names) > MAX_CHAPTERS:
        raise InputError(f"{source.label} has more than {MAX_CHAPTERS:,} chapter files.")
    home = posixpath.commonpath([posixpath.dirname(name) for name in source.names])
    chapters: dict[str, Manuscript] = {}
    picture_readers: dict[str, Callable[[], bytes]] = {}
    blocks = []
    for entry in layout.entries:
        if not entry.name:
            blocks.append(Block("heading", escape(entry.title, False), teaching=False, level=min(6, entry.depth + 1)))
            continue
        name = posixpath.relpath(f"/{entry.name}", f"/{home}")
        root = posixpath.relpath(f"/{layout.folder}", f"/{posixpath.dirname(entry.name)}")
        chapter = read(entry.name, may_be_empty=True, project=replace(layout.project, root=root))
        chapters[name] = chapter
        layout.project.language = layout.project.language or chapter.language
        _name_for_book(chapter, name, len(chapters), picture_readers)
        blocks += _listed_blocks(chapter, entry, layout.project.tool)
    if not layout.project.tool:
        _refuse_drafts(source, chapters)

    def read_picture(picture: str) -> bytes:
        return picture_readers[picture]()

    lost = layout.lost
    for link in layout.unread:
        lost.add(f"chapter that {layout.contents} lists, but that is missing or in another format", link)
    resolve_references(blocks, layout.project, lost)
    first = next(iter(chapters.values()))
    about = _about_book(layout, first)
    original = _zip_of_originals(chapters)
    name = home or source.label
    book = manuscript([], name, first.format, read_picture, lost, original=original, **about)
    book.blocks = set_aside_back_matter(blocks)
    book.notes = _joined_notes(chapters)
    return book


def _about_book(layout: Layout, first: Manuscript) -> dict[str, str]:
    """What the project's settings say, or else its first file."""
    about = {
        "subject": first.subject,
        "authors": first.authors,
        "licence": first.licence,
        "language": first.language,
        "source_url": first.source_url,
    }
    if layout.project.tool == "bookdown":
        about["title"] = layout.project.variables.get("title", "")
    return about | layout.about


def _name_for_book(chapter: Manuscript, name: str, number: int, readers: dict[str, Callable[[], bytes]]) -> None:
    """Make a chapter's origins, footnotes and pictures its own within the book. Add its pictures to `readers`."""
    for block in chapter.blocks:
        if block.origin:
            block.origin = f"{name}{IN_FILE}{block.origin}"
        if block.kind == "note":
            block.key = block.key.replace("note-", f"note-{number}.", 1)
        block.html = _NOTE_LINK.sub(rf"\g<1>{number}.", block.html)
        if block.picture:
            read_picture = partial(chapter.read_picture, block.picture)
            block.picture = _name_in_book(block.picture, name, chapter)
            readers[block.picture] = read_picture


def _name_in_book(picture: str, chapter_name: str, chapter: Manuscript) -> str:
    """A chapter names its pictures from its own folder. Those of a PDF are inside it."""
    if not is_file(picture):
        return picture
    folder = chapter_name if chapter.format == "pdf" else posixpath.dirname(chapter_name)
    return posixpath.normpath(posixpath.join(folder, picture))


def _zip_of_originals(chapters: dict[str, Manuscript]) -> bytes:
    """Nothing, if some chapter is in a format that pictures cannot be inserted into."""
    if any(chapter.blocks and not chapter.original for chapter in chapters.values()):
        return b""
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


def _listed_blocks(chapter: Manuscript, entry: Entry, tool: str) -> list[Block]:
    """A chapter's blocks under its title, with its headings as deep as the contents list it."""
    if tool == "bookdown":
        return chapter.blocks  # Its files are simply put end to end.
    headings = [block for block in chapter.blocks if block.kind == "heading" and block.teaching]
    is_titled_within = chapter.title in (opening_heading(chapter.blocks), title_from_name(entry.name))
    if tool and headings and is_titled_within:
        blocks = chapter.blocks
    else:
        if entry.title and is_titled_within:
            chapter.title = entry.title
        blocks = _blocks_with_title(chapter, entry.name)
    levels = [block.level for block in blocks if block.kind == "heading"]
    deeper = max(0, entry.depth + 1 - min(levels, default=1))
    for block in blocks:
        if block.level:
            block.level = min(6, block.level + deeper)
    return blocks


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
                raise several_manuscripts(source, [other, name])
        for text in texts:
            file_of_text[text] = name


def several_manuscripts(source: Source, names: list[str]) -> InputError:
    listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    return InputError(f"{source.label} holds several manuscripts ({listed}). Import one at a time.")
