from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.results.importing import import_ratings
from enrich_site.commands import EnrichCommand
from enrich_site.tables.arguments import add_encoding_argument


class Command(EnrichCommand):
    help = "Import ratings from an answers.csv or in the format that the paper released, as a closed campaign."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path", type=Path, help="A folder or zip of .jsonl files, one such file, or an answers.csv."
        )
        parser.add_argument("--campaign", required=True, help="A new name, or an earlier import's to add to it.")
        add_encoding_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        result = import_ratings(
            options["path"], options["campaign"], progress=self.progress, encoding=options["encoding"]
        )
        self.progress.clear()
        self.stdout.write(str(result))
