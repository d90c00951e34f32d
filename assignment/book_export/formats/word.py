"""Word, written from scratch or as the author's own file with pictures added."""

import io
from pathlib import Path

from django.utils import timezone

from assignment.book_export import sequence
from assignment.book_export.edition import Edition, Illustration
from assignment.book_export.formats.base import AuthorsFile, InsertingFormat
from enrich_site.progress import Progress
from retrieval.models.books import Book

LONGEST_PROPERTY = 255


class WordExport(InsertingFormat):
    name = "word"
    label = "Word"
    suffixes = (".docx",)
    holds_pictures = True

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.word_file import WordFile  # imports lxml

        file = WordFile(_blank_document(edition.book), path.name)
        body = []
        for part in progress.track(list(sequence.parts(edition)), "Writing text"):
            body.append(file.figure(part) if isinstance(part, Illustration) else file.block(part))
        file.append("".join(body))
        file.append(file.credits(edition.credited()))
        file.add_list_numbering()
        file.save(edition, path, progress)

    def insert(self, edition: Edition, original: AuthorsFile, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.word_file import WordFile  # imports lxml

        file = WordFile(original.data, path.name)
        file.insert(sequence.anchors(edition, original.chapter))
        file.append(file.credits(edition.closing_credits(original.chapter)))
        file.save(edition, path, progress)


def _blank_document(book: Book) -> bytes:
    from docx import Document

    document = Document()
    properties = document.core_properties
    properties.title = book.title[:LONGEST_PROPERTY]
    properties.author = book.authors[:LONGEST_PROPERTY]
    properties.comments = ""
    properties.language = book.language
    properties.created = timezone.now()
    properties.modified = properties.created
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()
