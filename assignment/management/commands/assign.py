from typing import Any

from django.core.management.base import CommandParser

from assignment.runs.assign import assign, shortfalls
from assignment.runs.options import RunOption
from assignment.runs.plan import OPTIONS, Plan
from assignment.runs.store import CSV_HEADER, csv_rows
from enrich_site.commands import EnrichCommand
from retrieval.books.queries import get_book

# The command prints one run, so it takes one `--system` in place of the plan's list.
PASSED_ON = {name: option for name, option in OPTIONS.items() if name != "systems"}


class Command(EnrichCommand):
    help = "Place pictures in a book, store the run, and print it as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("book", help="The book's slug.")
        system_help = _help(OPTIONS["systems"])
        parser.add_argument("--system", default=Plan.systems[0], help=f"{system_help} Default: %(default)s.")
        for name, option in PASSED_ON.items():
            _add_option(parser, name, option)
        parser.add_argument("--sha256", action="store_true", help="Add a column with each picture's hash.")

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name: options[name] for name in PASSED_ON if options[name] is not None}
        plan = Plan(systems=[options["system"].lower()], **given)
        [run] = assign(get_book(options["book"]), plan, self.progress)

        width = len(CSV_HEADER) if options["sha256"] else CSV_HEADER.index("sha256")
        self.write_csv(CSV_HEADER[:width], (row[:width] for row in csv_rows(run)))
        for note in shortfalls([run]):
            self.note(note)


def _add_option(parser: CommandParser, name: str, option: RunOption) -> None:
    flag = "--" + (option.one_of_many or name).replace("_", "-")
    if option.kind is bool:
        parser.add_argument(flag, dest=name, action="store_true", help=_help(option))
    else:
        action = "append" if option.one_of_many else "store"
        repeat = " Repeat it for more." if option.one_of_many else ""
        help_text = _help(option) + repeat
        parser.add_argument(flag, dest=name, action=action, type=option.kind, metavar=option.metavar, help=help_text)


def _help(option: RunOption) -> str:
    if option.choices:
        return f"{option.help} One of: {', '.join(option.allowed_values)}."
    return option.help
