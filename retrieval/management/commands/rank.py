from typing import Any

from django.core.management.base import CommandParser

from enrich_site.commands import EnrichCommand
from retrieval.books.queries import get_book
from retrieval.ranking.bank import load_bank
from retrieval.ranking.methods import DEFAULT_METHOD
from retrieval.ranking.rank import Ranked, rank


class Command(EnrichCommand):
    help = "Print the best pictures for each subsection of a book, as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("book")
        parser.add_argument("--method", default=DEFAULT_METHOD)
        parser.add_argument("--top", type=int, default=10)

    def handle(self, *args: Any, **options: Any) -> None:
        book = get_book(options["book"])
        rows = rank(list(book.sections.all()), load_bank(book), options["method"], options["top"], None, self.progress)
        self.write_csv(Ranked._fields, rows)
