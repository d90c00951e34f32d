"""The formats that a book leaves in. To add one, subclass `ExportFormat` in a new module, and list it here."""

from assignment.book_export.formats.base import ExportFormat
from assignment.book_export.formats.epub import EpubExport
from assignment.book_export.formats.markdown import MarkdownExport
from assignment.book_export.formats.pdf import PdfExport
from assignment.book_export.formats.webpage import HtmlExport
from assignment.book_export.formats.word import WordExport

_ALL = [
    PdfExport(),
    EpubExport(),
    WordExport(),
    HtmlExport(),
    MarkdownExport(),
]
FORMATS: dict[str, ExportFormat] = {export_format.name: export_format for export_format in _ALL}


def format_for_suffix(suffix: str) -> ExportFormat | None:
    for export_format in FORMATS.values():
        if suffix.lower() in export_format.suffixes:
            return export_format
    return None
