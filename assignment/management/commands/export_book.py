from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from assignment.book_export.exporting import chapters_folder, export_book
from assignment.book_export.paper import PAPERS
from enrich_site.commands import EnrichCommand
from retrieval.books.queries import get_book


class Command(EnrichCommand):
    help = "Write a book with its approved pictures and their credits."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("book", help="the book's slug")
        parser.add_argument("--output", required=True, type=Path, help="ends in .pdf, .epub, .docx, .html, .md or .csv")
        parser.add_argument("--paper", type=str.lower, choices=PAPERS, help="of a PDF or a new Word file")

    def handle(self, *args: Any, book: str, output: Path, paper: str | None, **options: Any) -> None:
        for note in export_book(get_book(book), Path(output), self.progress, paper or ""):
            self.note(note)
        self.stdout.write(str(output if output.exists() else chapters_folder(output)))
