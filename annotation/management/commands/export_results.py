from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.kinds.rating.analysis import RatingAnalysis
from annotation.results.archive import archive_chunks
from annotation.results.commands import StudyCommand
from annotation.results.files import METHODS, PLOTS, SENTENCE, get_file
from annotation.results.selection import ARCHIVE, FILTERS, FOCUS


class Command(StudyCommand):
    help = "Print a table, the sentence to cite or the methods paragraph, or write a plot or the replication archive."
    selection = FILTERS | FOCUS

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        tables = ", ".join(RatingAnalysis.tables)
        parser.add_argument(
            "file",
            help=f"A table ({tables}) with .csv or .tex, a plot ({', '.join(PLOTS)}) with .svg or .pdf, "
            f"{SENTENCE}, {METHODS} or {ARCHIVE}.",
        )
        parser.add_argument("--output", type=Path, help="Where to write it. By default, text is printed.")

    def handle(self, *args: Any, **options: Any) -> None:
        study = self.open_study(options)
        name = options["file"]
        chunks = archive_chunks(study) if name == ARCHIVE else [get_file(study, name)]
        if not options["output"] and name.endswith((".csv", ".tex", ".txt")):
            self.stdout.write(b"".join(chunks).decode("utf-8-sig"), ending="")
            return
        path = options["output"] or Path(f"{study.campaign.slug}-{name}")
        self.progress.start(f"Writing {path}")
        with path.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                self.progress.advance()
        self.progress.clear()
        self.stdout.write(str(path))
