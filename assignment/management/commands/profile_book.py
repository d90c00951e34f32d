import json
from argparse import ArgumentParser
from typing import Any

from assignment.profile.analyses import whole_profile
from assignment.profile.pictures import profile_pictures
from enrich_site.commands import EnrichCommand
from retrieval.books.queries import get_book


class Command(EnrichCommand):
    help = "Print a book's profile as JSON: its size, and the paper's analyses Q1 to Q4."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("book", help="Its slug.")
        parser.add_argument("--pictures", action="store_true", help="Compute Q3 and Q4, which need the encoder.")

    def handle(self, *args: Any, **options: Any) -> None:
        book = get_book(options["book"])
        if options["pictures"]:
            profile_pictures(book, self.progress)
        self.progress.clear()
        self.stdout.write(json.dumps(whole_profile(book), ensure_ascii=False, indent=2))
