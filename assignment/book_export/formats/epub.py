"""EPUB, written from scratch or as the author's own file with pictures added."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

from django.utils import timezone

from assignment.book_export import sequence
from assignment.book_export.archives import Content, write_zip
from assignment.book_export.edition import CREDITS_TITLE, Edition, Illustration
from assignment.book_export.formats.base import AuthorsFile, InsertingFormat
from assignment.book_export.xhtml import credits_html, part_html, render_file
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line

PARTS_IN_FILE = 500  # E-readers are slow to open longer files.


class EpubExport(InsertingFormat):
    name = "epub"
    label = "EPUB"
    suffixes = (".epub",)
    holds_pictures = True

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        book = edition.book
        parts = list(sequence.parts(edition))
        pages, contents = _pages_and_contents(parts)
        credited = edition.credited()
        if credited:
            pages.append([credits_html(credited)])
            contents.append(_ContentsEntry(CREDITS_TITLE, _page_name(len(pages))))
        bodies = {_page_name(number): "\n".join(page) for number, page in enumerate(pages, 1)}
        pictures = {part.file: part for part in parts if isinstance(part, Illustration)}
        package = render_file(
            "package.opf",
            book,
            identifier=uuid.uuid5(uuid.NAMESPACE_OID, f"{book.slug} {book.digest}"),
            modified=timezone.now().strftime("%Y-%m-%dT%H:%M:%SZ"),
            pages=[(name, "<math" in body) for name, body in bodies.items()],
            pictures=[(name, MEDIA_TYPES[picture.image.extension]) for name, picture in pictures.items()],
        )
        files: dict[str, Content] = {
            "mimetype": b"application/epub+zip",
            "META-INF/container.xml": render_file("container.xml", book),
            "EPUB/package.opf": package,
            "EPUB/style.css": render_file("style.css", book),
            "EPUB/nav.xhtml": render_file("page.xhtml", book, contents=contents, styled=True),
        }
        for name, body in bodies.items():
            files[f"EPUB/{name}"] = render_file("page.xhtml", book, body=body, styled=True)
        for name, picture in pictures.items():
            files[f"EPUB/pictures/{name}"] = picture.read
        write_zip(path, files, progress)

    def insert(self, edition: Edition, original: AuthorsFile, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.epub_file import EpubFile  # imports lxml

        file = EpubFile(original.data, path.name)
        for anchor in sequence.anchors(edition, original.chapter):
            file.add_figures(anchor)
        if edition.insertions:
            file.add_pictures_and_credits(edition)
        file.save(edition, path, progress)


@dataclass
class _ContentsEntry:
    title: str
    href: str
    below: list["_ContentsEntry"] = field(default_factory=list)


def _pages_and_contents(parts: list[Block | Illustration]) -> tuple[list[list[str]], list[_ContentsEntry]]:
    """The markup of each page, and the table of contents.

    The top two levels of heading begin a page, and the top three are listed.
    """
    levels = sorted({part.level for part in parts if isinstance(part, Block) and part.kind == "heading"})
    pages: list[list[str]] = [[]]
    page_has_text = False
    root = _ContentsEntry("", "")
    open_headings = [(0, root)]
    for at, part in enumerate(parts):
        level = part.level if isinstance(part, Block) else 0
        if (level in levels[:2] and page_has_text) or len(pages[-1]) >= PARTS_IN_FILE:
            pages.append([])
            page_has_text = False
        if not level:
            page_has_text = True
        pages[-1].append(part_html(part, "pictures", f"part-{at}"))

        title = one_line(part.html) if isinstance(part, Block) and level in levels[:3] else ""
        if title:
            while open_headings[-1][0] >= level:
                open_headings.pop()
            _, parent = open_headings[-1]
            entry = _ContentsEntry(title, f"{_page_name(len(pages))}#part-{at}")
            parent.below.append(entry)
            open_headings.append((level, entry))
    return pages, root.below


def _page_name(number: int) -> str:
    return f"text-{number}.xhtml"
