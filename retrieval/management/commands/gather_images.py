from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from enrich_site.commands import EnrichCommand
from retrieval.books.queries import get_book
from retrieval.picture_sources.gathering import gather
from retrieval.picture_sources.plan import SOURCE_CHOICES, GatheringPlan
from retrieval.wikimedia.policy import MAX_ARTICLES


class Command(EnrichCommand):
    help = "Gather pictures from Wikipedia or Commons for a book's concepts. Run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("book")
        parser.add_argument("--source", choices=SOURCE_CHOICES, default="wikipedia", help="default: wikipedia")
        parser.add_argument("--chapter", action="append", default=[], help="a chapter's title; may be repeated")
        parser.add_argument(
            "--articles", type=int, default=MAX_ARTICLES, help="for each concept (default: %(default)s)"
        )
        parser.add_argument("--language", default="", help="default: the book's")
        parser.add_argument("--wit", type=Path, metavar="FILE", help="read a WIT file instead of searching")
        parser.add_argument("--estimate", action="store_true", help="print the expected size and time, and stop")

    def handle(self, *args: Any, **given: Any) -> None:
        book = get_book(given["book"])
        plan = GatheringPlan(book, given["chapter"], given["articles"], given["language"], given["source"])
        if given["estimate"]:
            self.stdout.write(plan.estimate.summary)
            return
        self.note(plan.estimate.summary)
        report = gather(plan, given["wit"], self.progress)
        self.progress.clear()
        self.stdout.write("\n".join([report.summary, *report.notes]))
