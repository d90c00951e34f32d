from argparse import ArgumentParser
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from enrich_site.commands import EnrichCommand
from enrich_site.tables.arguments import add_encoding_argument
from retrieval.books.importing import import_books
from retrieval.books.queries import counted_books
from retrieval.books.store import StoredBook
from retrieval.readers.structure import parse_levels


class Command(EnrichCommand):
    help = "Import a book: an OpenStax folder or zip, Book JSON, EPUB, Word, Markdown, HTML, plain text or PDF."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", help="a file, a folder or a zip; with --wikipedia, an article's title")
        parser.add_argument("--slug", default="", help="the book's short name; by default made from its title")
        parser.add_argument("--wikipedia", action="store_true", help="fetch the article of this title or address")
        parser.add_argument("--subject", default="", help="such as science; campaigns can sample by subject")
        parser.add_argument(
            "--levels",
            metavar="C,S,U",
            help="the heading levels of chapters, sections and subsections, 0 for none; by default guessed",
        )
        add_encoding_argument(parser)

    def handle(self, *args: Any, path: str, slug: str, subject: str, levels: str | None, **options: Any) -> None:
        chosen = parse_levels(levels) if levels else None
        place: AbstractContextManager[Path] = nullcontext(Path(path))
        if options["wikipedia"]:
            from retrieval.books.wikipedia import saved_article  # It loads the HTTP client.

            place = saved_article(path, self.progress)
        with place as file:
            stored = import_books(
                file, slug, subject=subject, levels=chosen, encoding=options["encoding"], progress=self.progress
            )
        books = counted_books().values_list("slug", "title", "section_count", "subsection_count", "figure_count")  # type: ignore[misc]
        rows = []
        for each in stored:
            self._print_notes(each)
            rows.append(books.get(slug=each.book.slug))
        self.write_csv(["slug", "title", "sections", "subsections", "figures"], rows)

    def _print_notes(self, stored: StoredBook) -> None:
        book = stored.book
        if not stored.changed:
            self.note(f"{book.slug}: nothing has changed.")
        elif book.revision != 1:
            self.note(f"{book.slug}: stored as revision {book.revision}.")
        for note in book.report:
            self.note(f"{book.slug}: {note}")
