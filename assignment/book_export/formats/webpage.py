"""One HTML file, with its pictures in a folder beside it."""

from pathlib import Path

from assignment.book_export import sequence
from assignment.book_export.edition import Edition, Illustration
from assignment.book_export.footnotes import is_note
from assignment.book_export.formats.base import ExportFormat
from assignment.book_export.formats.picture_folder import write_pictures
from assignment.book_export.text_direction import book_direction
from assignment.book_export.xhtml import NoteLinks, credits_html, part_html, render_file
from enrich_site.progress import Progress
from retrieval.readers.structure import Block


class HtmlExport(ExportFormat):
    name = "html"
    label = "HTML"
    suffixes = (".html", ".htm", ".xhtml")
    holds_pictures = False

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        parts = list(sequence.parts(edition, wrapping=True))
        pictures = [part for part in parts if isinstance(part, Illustration)]
        folder = write_pictures(pictures, path, progress)
        direction = book_direction(edition)
        notes = NoteLinks({part.key: "" for part in parts if isinstance(part, Block) and is_note(part)})
        body = [part_html(part, folder, f"part-{at}", notes, direction) for at, part in enumerate(parts)]
        credited = edition.credited()
        if credited:
            body.append(credits_html(edition.credits_title, credited))
        path.write_bytes(render_file("book.html", edition, body="\n".join(body), direction=direction))

    def not_arrived(self, edition: Edition, path: Path) -> list[str]:
        from assignment.book_export import arrival, read_back  # import lxml

        return arrival.not_arrived(edition, read_back.read_html(path))
