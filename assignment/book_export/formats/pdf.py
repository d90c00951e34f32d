"""PDF, for printing."""

import unicodedata
from html import unescape
from pathlib import Path

from assignment.book_export.edition import Edition
from assignment.book_export.formats.base import ExportFormat
from assignment.book_export.notes import NOT_ARRIVED
from enrich_site.progress import Progress
from retrieval.readers.omissions import shortened

MOST_NAMED = 10


class PdfExport(ExportFormat):
    name = "pdf"
    label = "PDF"
    suffixes = (".pdf",)
    holds_pictures = True

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.pdf_file import write_pdf  # imports Typst

        write_pdf(edition, path, progress)

    def not_arrived(self, edition: Edition, path: Path) -> list[str]:
        from assignment.book_export.formats.pdf_fonts import characters_without_font  # imports Typst

        texts = [edition.book.title]
        texts += [f"{block.number} {unescape(block.html)}" for block in edition.blocks]
        texts += [picture.caption for picture in edition.insertions]
        texts += [f"{credit.name} {credit.full_credit}" for credit in edition.credited()]
        lacking = characters_without_font("".join(texts))
        if not lacking:
            return []
        names = shortened([_described(character) for character in lacking], MOST_NAMED)
        return [
            f"{NOT_ARRIVED}: these are printed as empty boxes, because no font has them: {names}. "
            "Install a font that does on the machine that runs Enrich, and export again."
        ]


def _described(character: str) -> str:
    return f"{character} (U+{ord(character):04X} {unicodedata.name(character, 'with no name')})"
