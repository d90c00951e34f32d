import io
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from enrich_site.failures import explain
from enrich_site.progress import TerminalProgress
from enrich_site.tables import csv_lines
from enrich_site.upgrade import upgrade_database


class EnrichCommand(BaseCommand):
    """Works on an empty data folder, and fails with one line. Subclasses write `handle`, using `self.progress`."""

    requires_system_checks: list[str] = []  # The checks import every view, which no command needs.
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    upgrades_database = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        self.progress = TerminalProgress()
        try:
            if self.upgrades_database:
                upgrade_database()
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except Exception as error:
            failure = explain(error)
            if failure:
                raise CommandError(" ".join(failure.message_with_cause.splitlines())) from error
            if isinstance(error, OSError) and error.filename:
                raise CommandError(f"{error.filename}: {error.strerror}") from error
            raise
        finally:
            self.progress.clear()

    def write_csv(self, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        self.progress.clear()
        for chunk in csv_lines(header, rows):
            self.stdout.write(chunk, ending="")

    def note(self, message: str) -> None:
        """Tell the user something that is not the command's result."""
        self.progress.clear()
        self.stderr.write(message, style_func=str)
