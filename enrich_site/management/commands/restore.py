from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from enrich_site.backup.restoring import restore_backup
from enrich_site.commands import EnrichCommand


class Command(EnrichCommand):
    help = "Restore a backup into an empty database, on SQLite or PostgreSQL."
    upgrades_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a zip that `enrich backup` wrote")

    def handle(self, *, path: Path, **options: Any) -> None:
        for note in restore_backup(path, self.progress):
            self.note(note)
        self.stdout.write(f"Restored {path}")
