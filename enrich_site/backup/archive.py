"""A backup is one zip: `manifest.json`, `tables/*.jsonl` and `files/`."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from enrich_site import __version__
from enrich_site.backup import rows
from enrich_site.data_dir import write_key
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.storage import PARTIAL_PREFIX, whole_file
from enrich_site.upgrade import upgrade_database

FORMAT = 1


def write_backup(target: Path, progress: Progress) -> None:
    if target.exists():
        raise InputError(f"{target}: exists already. Choose another name.")
    if not target.parent.is_dir():
        raise InputError(f"{target.parent}: no such folder")
    if not MigrationRecorder(connection).has_table():
        upgrade_database()
    with whole_file(target) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _write_tables(archive, progress)
        # After the tables: a file is stored before any row names it.
        _write_files(archive, progress)


def restore_backup(source: Path, progress: Progress) -> None:
    """Fill an empty database, of either kind, and then bring it up to this version."""
    if connection.introspection.table_names():
        raise InputError(
            "This database is in use already, and a restore overwrites nothing. "
            "Point ENRICH_DATA_DIR or DATABASE_URL at an empty one."
        )
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            migrations = [(app, name) for app, name in manifest["migrations"]]
            known = MigrationExecutor(connection).loader.graph.nodes
            if manifest["format"] > FORMAT or any(migration not in known for migration in migrations):
                raise InputError(f"{source}: written by a newer Enrich ({manifest['version']}). Upgrade Enrich.")
            for name in progress.track([n for n in archive.namelist() if n.startswith("files/")], "Restoring files"):
                with archive.open(name) as file:
                    default_storage.save(name.removeprefix("files/"), File(file))
            _restore_tables(archive, migrations, progress)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SuspiciousFileOperation) as error:
        raise InputError(f"{source}: not an Enrich backup, or a damaged one ({error})") from error
    write_key(settings.DATA_DIR, manifest["secret_key"])
    upgrade_database()


def _write_tables(archive: zipfile.ZipFile, progress: Progress) -> None:
    with rows.snapshot():
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        manifest: dict[str, Any] = {
            "format": FORMAT,
            "version": __version__,
            "created": timezone.now().isoformat(),
            "migrations": migrations,
            "secret_key": settings.SECRET_KEY,
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
        for model in progress.track(rows.models_at(migrations), "Saving tables"):
            with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as member:
                for chunk in rows.dump_rows(model):
                    member.write(chunk)
                    progress.changed()


def _write_files(archive: zipfile.ZipFile, progress: Progress) -> None:
    for name in progress.track(list(_stored_names("")), "Saving files"):
        # A ZipInfo is stored as it is: pictures and weights do not shrink.
        entry = zipfile.ZipInfo(f"files/{name}")
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as file,
            archive.open(entry, "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(file, member)


def _stored_names(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files if not name.startswith(PARTIAL_PREFIX))
        for name in folders:
            yield from _stored_names(f"{folder}{name}/")


def _restore_tables(archive: zipfile.ZipFile, migrations: list[rows.Migration], progress: Progress) -> None:
    try:
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        steps = dict.fromkeys(step for migration in migrations for step in graph.forwards_plan(migration))
        executor.migrate(migrations, plan=[(graph.nodes[step], False) for step in steps])
        with transaction.atomic():
            for model in progress.track(rows.models_at(migrations), "Restoring tables"):
                with archive.open(f"tables/{model._meta.db_table}.jsonl") as member:
                    rows.load_rows(model, iter(member))
    except BaseException:
        rows.drop_all_tables()
        raise
