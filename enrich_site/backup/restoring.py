"""Filling an empty database, of either kind, from a backup of this or an earlier version."""

import json
import zipfile
import zlib
from pathlib import Path

from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from enrich_site import unfinished_restore
from enrich_site.backup import rows
from enrich_site.backup.archive import FORMAT
from enrich_site.backup.left_out import without_sessions
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.upgrade import migrate, migration_lock

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    KeyError,
    ValueError,
    ValidationError,
    DataError,
    IntegrityError,
    SuspiciousFileOperation,
)
SIGN_IN_AGAIN = "Everyone must sign in again, and password links must be made again. Raters’ links and API tokens work."


def restore_backup(source: Path, progress: Progress) -> list[str]:
    """Restore and upgrade. Return what the operator has to know or enter again, as sentences."""
    # A second restore waits here, and then finds the database in use.
    with migration_lock():
        if connection.introspection.table_names() and not unfinished_restore.is_marked():
            raise InputError(
                "This database is in use already, and a restore overwrites nothing. "
                "Point ENRICH_DATA_DIR or DATABASE_URL at an empty one."
            )
        try:
            with zipfile.ZipFile(source) as archive:
                notes = _restore_archive(archive, progress)
        except DAMAGE as error:
            raise InputError(f"{source}: not an Enrich backup, or a damaged one ({error})") from error
        migrate()
        unfinished_restore.unmark()
    return notes


def _restore_archive(archive: zipfile.ZipFile, progress: Progress) -> list[str]:
    # Format 1 has a secret key too. It is not used: every reader of the backup could sign links with it.
    manifest = json.loads(archive.read("manifest.json"))
    migrations = [(app, name) for app, name in manifest["migrations"]]
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest["format"] > FORMAT or any(migration not in known for migration in migrations):
        raise InputError(f"{archive.filename}: written by a newer Enrich ({manifest['version']}). Upgrade Enrich.")
    unfinished_restore.mark()
    _drop_tables()
    _restore_files(archive, progress)
    _create_tables(migrations)
    notes = _restore_tables(archive, migrations, progress)
    return [*notes, SIGN_IN_AGAIN, *manifest.get("enter_again", [])]


def _drop_tables() -> None:
    """Those that an interrupted restore left."""
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table != unfinished_restore.TABLE:
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _restore_files(archive: zipfile.ZipFile, progress: Progress) -> None:
    names = [name for name in archive.namelist() if name.startswith("files/") and not name.endswith("/")]
    for name in progress.track(names, "Restoring files"):
        with archive.open(name) as file:
            default_storage.save(name.removeprefix("files/"), File(file))


def _create_tables(migrations: list[rows.Migration]) -> None:
    """As they were when the backup was made."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    steps = []
    for migration in migrations:
        steps += [step for step in graph.forwards_plan(migration) if step not in steps]
    executor.migrate(migrations, plan=[(graph.nodes[step], False) for step in steps])


@transaction.atomic
def _restore_tables(archive: zipfile.ZipFile, migrations: list[rows.Migration], progress: Progress) -> list[str]:
    notes = []
    for model in progress.track(without_sessions(rows.models_at(migrations)), "Restoring tables"):
        with archive.open(f"tables/{model._meta.db_table}.jsonl") as member:
            mended_rows = rows.load_rows(model, iter(member))
        if mended_rows:
            notes.append(
                f"In {mended_rows:,} of the {model._meta.verbose_name_plural}, “\ufffd” stands for a null character "
                "or half a surrogate pair, which PostgreSQL cannot store."
            )
    return notes
