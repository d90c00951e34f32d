from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from enrich_site.backup.archive import write_backup
from enrich_site.commands import EnrichCommand


class Command(EnrichCommand):
    help = "Write the database and all files to one zip. Safe while Enrich is running."
    upgrades_database = False  # A backup is wanted most before an upgrade.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", nargs="?", type=Path, default=Path(), help="a new file, or a folder for it")

    def handle(self, *, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"enrich-{timezone.now():%Y%m%d-%H%M%S}.zip"
        write_backup(path, self.progress)
        self.stdout.write(str(path))
