"""EPUB, written from scratch or as the author's own file with pictures added."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from django.utils import timezone

from assignment.book_export import sequence
from assignment.book_export.archives import Content, write_zip
from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.book_export.footnotes import footnotes_of, marks_in
from assignment.book_export.formats.base import AuthorsFile, InsertingFormat
from assignment.book_export.text_direction import book_direction
from assignment.book_export.xhtml import NoteLinks, credits_html, part_html, render_file
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line

Page = list[Block | Illustration]
PARTS_IN_FILE = 500  # E-readers are slow to open longer files.


class EpubExport(InsertingFormat):
    name = "epub"
    label = "EPUB"
    suffixes = (".epub",)
    holds_pictures = True

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        book = edition.book
        parts = list(sequence.parts(edition, wrapping=True))
        direction = book_direction(edition)
        pages = _pages(parts)
        contents = _contents(pages)
        bodies = _bodies(pages, direction)
        credited = edition.credited()
        if credited:
            credits_page = _page_name(len(pages) + 1)
            bodies[credits_page] = credits_html(edition.credits_title, credited)
            contents.append(_ContentsEntry(edition.credits_title, credits_page))
        pictures = {part.file: part for part in parts if isinstance(part, Illustration)}
        package = render_file(
            "package.opf",
            edition,
            direction=direction,
            identifier=uuid.uuid5(uuid.NAMESPACE_OID, f"{book.slug} {book.digest}"),
            modified=timezone.now().strftime("%Y-%m-%dT%H:%M:%SZ"),
            pages=[(name, "<math" in body) for name, body in bodies.items()],
            pictures=[(name, MEDIA_TYPES[picture.image.extension]) for name, picture in pictures.items()],
        )
        files: dict[str, Content] = {
            "mimetype": b"application/epub+zip",
            "META-INF/container.xml": render_file("container.xml", edition),
            "EPUB/package.opf": package,
            "EPUB/style.css": render_file("style.css", edition),
            "EPUB/nav.xhtml": render_file("page.xhtml", edition, contents=contents, direction=direction, styled=True),
        }
        for name, body in bodies.items():
            files[f"EPUB/{name}"] = render_file("page.xhtml", edition, body=body, direction=direction, styled=True)
        for name, picture in pictures.items():
            files[f"EPUB/pictures/{name}"] = picture.read
        write_zip(path, files, progress)

    def not_arrived(self, edition: Edition, path: Path) -> list[str]:
        from assignment.book_export import arrival, read_back  # import lxml

        return arrival.not_arrived(edition, read_back.read_epub(path))

    def insert(self, edition: Edition, original: AuthorsFile, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.epub_file import EpubFile  # imports lxml

        file = EpubFile(original.data, path.name, book_direction(edition))
        file.insert(*sequence.anchors_and_wraps(edition, original.chapter, file.is_paragraph))
        file.add_pictures(edition.insertions)
        credits = edition.closing_credits(original.chapter)
        if credits:
            file.add_credits(edition, credits)
        file.save(edition, path, progress)


@dataclass
class _ContentsEntry:
    title: str
    href: str
    below: list["_ContentsEntry"] = field(default_factory=list)


def _pages(parts: list[Block | Illustration]) -> list[Page]:
    """The top two levels of heading begin a page. A footnote ends the page of its first mark."""
    levels = _heading_levels(parts)
    footnotes = footnotes_of(parts)
    pages: list[Page] = [[]]
    page_has_text = False
    is_in_wrap = False
    for part in parts:
        if isinstance(part, Block) and part.kind == "note" and part.key in footnotes:
            continue
        level = part.level if isinstance(part, Block) else 0
        is_full = len(pages[-1]) >= PARTS_IN_FILE and not is_in_wrap
        if (level in levels[:2] and page_has_text) or is_full:
            pages.append([])
            page_has_text = False
        if isinstance(part, Insertion):
            is_in_wrap = part.is_wrapped
        elif isinstance(part, Block) and part.kind == sequence.END_OF_WRAP:
            is_in_wrap = False
        if not level:
            page_has_text = True
        pages[-1].append(part)
    for page in pages:
        for part in list(page):
            page += [footnotes.pop(key) for key in marks_in(part) if key in footnotes]
    return pages


def _bodies(pages: list[Page], direction: str) -> dict[str, str]:
    """The markup of each page, by its file's name."""
    note_pages = {}
    for number, page in enumerate(pages, 1):
        for part in page:
            if isinstance(part, Block) and part.kind == "note":
                note_pages[part.key] = _page_name(number)
    bodies = {}
    for number, page in enumerate(pages, 1):
        name = _page_name(number)
        notes = NoteLinks({key: "" if file == name else file for key, file in note_pages.items()}, for_epub=True)
        markup = [part_html(part, "pictures", f"part-{at}", notes, direction) for at, part in enumerate(page)]
        bodies[name] = "\n".join(markup)
    return bodies


def _contents(pages: list[Page]) -> list[_ContentsEntry]:
    """The top three levels of heading."""
    levels = _heading_levels(chain.from_iterable(pages))
    root = _ContentsEntry("", "")
    open_headings = [(0, root)]
    for number, page in enumerate(pages, 1):
        for at, part in enumerate(page):
            if not isinstance(part, Block) or part.level not in levels[:3] or not one_line(part.html):
                continue
            while open_headings[-1][0] >= part.level:
                open_headings.pop()
            _, parent = open_headings[-1]
            entry = _ContentsEntry(one_line(part.html), f"{_page_name(number)}#part-{at}")
            parent.below.append(entry)
            open_headings.append((part.level, entry))
    return root.below


def _heading_levels(parts: Iterable[Block | Illustration]) -> list[int]:
    return sorted({part.level for part in parts if isinstance(part, Block) and part.kind == "heading"})


def _page_name(number: int) -> str:
    return f"text-{number}.xhtml"
