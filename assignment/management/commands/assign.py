from dataclasses import fields
from typing import Any

from django.core.management.base import CommandParser

from assignment.runs.assign import assign, shortfalls
from assignment.runs.plan import SYSTEMS, Budget, Plan, Scope, TextUnit
from assignment.runs.store import CSV_HEADER, csv_rows
from enrich_site.commands import EnrichCommand
from retrieval.books.queries import get_book


class Command(EnrichCommand):
    help = "Place pictures in a book, store the run, and print it as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("book")
        add("--system", default=Plan.systems[0], help=f"{', '.join(SYSTEMS)} (default: %(default)s)")
        add("--per-subsection", type=int, metavar="N", help="exactly N pictures in each subsection, or paragraph")
        add("--budget", help=f"{Budget.GOLD} (the default for an illustrated book) or {Budget.PREDICTED}")
        add("--section", action="append", dest="sections", metavar="ID", help="only this section; repeat for more")
        add("--collection", action="append", dest="collections", metavar="SLUG", help="only these pictures; repeatable")
        add("--unit", help=" or ".join(TextUnit))
        add("--scope", help=f"where concepts count as covered: {' or '.join(Scope)}")
        add("--beta", type=float, help="the weight of coverage against similarity")
        add("--tau", type=float, help="the sim above which a picture covers a phrase's concepts")
        add("--caption-set", metavar="NAME", help="the captions that enrich reads; '' for none")
        add("--quick", action="store_true", help="enrich with fewer queries: faster, and less often right")
        add("--encoder", metavar="NAME", help="a checkpoint's name or folder")
        add("--sha256", action="store_true", help="add a column with each picture's hash")

    def handle(self, *args: Any, **options: Any) -> None:
        given = {field.name: options[field.name] for field in fields(Plan) if options.get(field.name) is not None}
        plan = Plan(systems=[options["system"].lower()], **given)
        runs = assign(get_book(options["book"]), plan, self.progress)
        width = len(CSV_HEADER) if options["sha256"] else CSV_HEADER.index("sha256")
        self.write_csv(CSV_HEADER[:width], (row[:width] for row in csv_rows(runs[0])))
        for note in shortfalls(runs):
            self.note(note)
