from typing import Any

from django.core.management.base import CommandParser

from enrich_site.commands import EnrichCommand
from retrieval.models.images import ORIGINAL_CAPTIONS
from retrieval.ranking.methods import DEFAULT_METHOD, DEFAULT_TOP, METHODS
from retrieval.ranking.rank import RankingRow, rank_book


class Command(EnrichCommand):
    help = "Print the best pictures for each subsection of a book, as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("book", help="the book's slug")
        parser.add_argument("--method", default=DEFAULT_METHOD, help=f"{', '.join(METHODS)} (default: %(default)s)")
        parser.add_argument(
            "--top", type=int, default=DEFAULT_TOP, help="pictures per subsection (default: %(default)s)"
        )
        parser.add_argument("--section", action="append", default=[], help="a section's id; may be repeated")
        parser.add_argument("--collection", action="append", default=[], help="a collection's slug; may be repeated")
        parser.add_argument("--captions", default=ORIGINAL_CAPTIONS, help="a caption set, or '' for pixels only")
        parser.add_argument("--encoder", help="a CLIP or SigLIP checkpoint, by name or folder")
        parser.add_argument("--sha256", action="store_true", help="add a column with each picture's hash")

    def handle(self, *args: Any, **options: Any) -> None:
        rows = rank_book(
            options["book"],
            method=options["method"],
            count=options["top"],
            sections=options["section"],
            collections=options["collection"],
            caption_set=options["captions"],
            encoder=options["encoder"],
            progress=self.progress,
        )
        columns = list(RankingRow._fields)
        if not options["sha256"]:
            columns.remove("sha256")  # the last one
        self.write_csv(columns, (row[: len(columns)] for row in rows))
