"""Word, written from scratch or as the author's own file with pictures added."""

import io
from pathlib import Path

from django.utils import timezone

from assignment.book_export import sequence
from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.book_export.footnotes import as_text, footnotes_of
from assignment.book_export.formats.base import AuthorsFile, InsertingFormat
from assignment.book_export.paper import PAPERS, Paper
from assignment.book_export.text_direction import book_direction
from enrich_site.progress import Progress
from retrieval.models.books import Book

LONGEST_PROPERTY = 255
MARGIN_MM = 25


class WordExport(InsertingFormat):
    name = "word"
    label = "Word"
    suffixes = (".docx",)
    holds_pictures = True

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.word_file import WordFile  # imports lxml

        parts = list(sequence.parts(edition, wrapping=True))
        footnotes = footnotes_of(parts)
        direction = book_direction(edition)
        blank = _blank_document(edition.book, direction, PAPERS[edition.paper])
        file = WordFile(blank, path.name, direction, footnotes)
        body = []
        previous = None
        for part in progress.track(parts, "Writing text"):
            if isinstance(part, Illustration):
                body.append(file.figure(part))
            elif isinstance(previous, Insertion) and previous.is_wrapped:
                body.append(file.block_beside_picture(part))
            elif part.kind != "note":
                body.append(file.block(part))
            elif part.key not in footnotes:
                body.append(file.block(as_text(part)))
            previous = part
        file.append("".join(body))
        file.append(file.credits(edition.credits_title, edition.credited()))
        file.add_footnotes()
        file.add_list_numbering()
        file.save(edition, path, progress)

    def not_arrived(self, edition: Edition, path: Path) -> list[str]:
        from assignment.book_export import arrival, read_back  # import lxml

        return arrival.not_arrived(edition, read_back.read_word(path))

    def insert(self, edition: Edition, original: AuthorsFile, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.word_file import WordFile  # imports lxml

        file = WordFile(original.data, path.name, book_direction(edition), footnotes={})
        file.insert(*sequence.anchors_and_wraps(edition, original.chapter, file.is_paragraph))
        file.append(file.credits(edition.credits_title, edition.closing_credits(original.chapter)))
        file.save(edition, path, progress)


def _blank_document(book: Book, direction: str, paper: Paper) -> bytes:
    from docx import Document
    from docx.oxml.ns import qn
    from docx.shared import Mm

    document = Document()
    [page] = document.sections
    page.page_width = Mm(paper.width_mm)
    page.page_height = Mm(paper.height_mm)
    page.left_margin = Mm(MARGIN_MM)
    page.right_margin = Mm(MARGIN_MM)
    properties = document.core_properties
    properties.title = book.title[:LONGEST_PROPERTY]
    properties.author = book.authors[:LONGEST_PROPERTY]
    properties.comments = ""
    properties.language = book.language
    properties.created = timezone.now()
    properties.modified = properties.created
    [language] = document.styles.element.xpath("w:docDefaults//w:lang")
    language.set(qn("w:val"), book.language)
    if direction == "rtl":
        language.set(qn("w:bidi"), book.language)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()
