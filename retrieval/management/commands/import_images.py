from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from enrich_site.commands import EnrichCommand
from enrich_site.tables.arguments import add_encoding_argument
from retrieval.bank.importing import Options, import_images


class Command(EnrichCommand):
    help = "Add pictures to the bank from a folder, a zip, or a table (CSV or .xlsx) with a `file` column."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--vectors", type=Path, metavar="F.npy", help="one row per CSV row, by the set encoder")
        parser.add_argument("--collection", default="", help="default: the name of the folder or file")
        parser.add_argument("--author", default="", help="for pictures that name none")
        parser.add_argument("--licence", "--license", default="", help="for pictures that name none")
        add_encoding_argument(parser)

    def handle(self, *args: Any, **given: Any) -> None:
        options = Options(given["collection"], given["author"], given["licence"], given["vectors"], given["encoding"])
        _, report = import_images(given["path"], options, self.progress)
        self.progress.clear()
        self.stdout.write("\n".join([report.summary, *report.notes]))
