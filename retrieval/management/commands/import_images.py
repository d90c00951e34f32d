from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from enrich_site.commands import EnrichCommand
from enrich_site.tables.arguments import add_encoding_argument
from retrieval.bank.importing import Options, import_images
from retrieval.picture_text.reading import read_pictures
from retrieval.picture_text.unread import unread_without_caption

MOST_READ_AT_ONCE = 5000


class Command(EnrichCommand):
    help = "Add pictures to the bank from a folder, a zip, or a table (CSV or .xlsx) with a `file` column."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--vectors", type=Path, metavar="F.npy", help="one row per CSV row, by the set encoder")
        parser.add_argument("--collection", default="", help="default: the name of the folder or file")
        parser.add_argument("--author", default="", help="for pictures that name none")
        parser.add_argument("--licence", "--license", default="", help="for pictures that name none")
        parser.add_argument("--no-text", action="store_true", help="do not wait to read the text in the pictures")
        add_encoding_argument(parser)

    def handle(self, *args: Any, **given: Any) -> None:
        options = Options(given["collection"], given["author"], given["licence"], given["vectors"], given["encoding"])
        _, report = import_images(given["path"], options, self.progress)
        self.progress.clear()
        self.stdout.write("\n".join([report.summary, *report.notes]))
        self.stdout.flush()
        if settings.READ_PICTURE_TEXT and not given["no_text"]:
            self.read_text([sha256 for sha256 in report.hashes if sha256])

    def read_text(self, hashes: list[str]) -> None:
        """Read now what the next ranking gains from, as there may be no server to run the job."""
        wanted = unread_without_caption(hashes)
        if len(wanted) > MOST_READ_AT_ONCE:
            self.note(
                f"More than {MOST_READ_AT_ONCE:,} pictures have no caption, so their text is read in the background "
                "while Enrich runs. To read it now: enrich read_text"
            )
        elif wanted:
            self.note(f"Reading the text in the pictures without a caption ({len(wanted):,}). Ctrl-C loses nothing.")
            report = read_pictures(wanted, self.progress)
            self.note(report.summary)
