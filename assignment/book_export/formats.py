"""The formats that a book leaves in, and asking for one."""

from typing import NamedTuple

from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from retrieval.models.books import Book

JOB = "assignment.book_export.exporting.export_job"


class Format(NamedTuple):
    label: str
    suffix: str
    write: str  # Dotted names, so that a page which only lists the formats loads no writer.
    insert: str = ""  # Takes the author's own file, if the book came in this format.


FORMATS = {
    "epub": Format("EPUB", ".epub", "epub.write_epub", "epub.insert_into_epub"),
    "word": Format("Word", ".docx", "word.write_word", "word.insert_into_word"),
    "html": Format("HTML", ".html", "webpage.write_html"),
    "markdown": Format("Markdown", ".md", "markdown.write_markdown", "markdown.insert_into_markdown"),
}


def start_export(book: Book, kind: str, user: User) -> Job:
    return enqueue(JOB, f"Export “{book.title}” as {FORMATS[kind].label}", user=user, slug=book.slug, kind=kind)
