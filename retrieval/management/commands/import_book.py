from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from enrich_site.commands import EnrichCommand
from enrich_site.errors import InputError
from retrieval.books.importing import import_books
from retrieval.books.queries import counted_books
from retrieval.books.structure import Levels


class Command(EnrichCommand):
    help = "Import a book: an OpenStax folder or zip, Book JSON, EPUB, Word, Markdown, HTML, plain text or PDF."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", help="a file, a folder or a zip; with --wikipedia, an article's title")
        parser.add_argument("--slug", default="", help="the book's short name; by default made from its title")
        parser.add_argument(
            "--levels",
            metavar="C,S,U",
            help="the heading levels of chapters, sections and subsections, 0 for none; by default guessed",
        )

    def handle(self, *args: Any, path: str, slug: str, levels: str | None, **options: Any) -> None:
        stored = import_books(Path(path), slug, _levels(levels), self.progress)
        for each in stored:
            if not each.changed:
                self.note(f"{each.book.slug}: nothing has changed.")
            elif each.book.revision != 1:
                self.note(f"{each.book.slug}: stored as revision {each.book.revision}.")
            for note in each.book.report:
                self.note(f"{each.book.slug}: {note}")
        books = [counted_books().get(slug=each.book.slug) for each in stored]
        self.write_csv(
            ["slug", "title", "sections", "subsections", "figures"],
            [[book.slug, book.title, book.section_count, book.subsection_count, book.figure_count] for book in books],
        )


def _levels(text: str | None) -> Levels | None:
    try:
        return Levels(*map(int, text.split(","))).check() if text else None
    except (TypeError, ValueError) as error:
        raise InputError(f"--levels takes three numbers, such as 0,2,3, not “{text}”.") from error
