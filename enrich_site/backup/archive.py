"""A backup is one zip: `manifest.json`, `tables/*.jsonl` and `files/`."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from enrich_site import __version__, unfinished_restore
from enrich_site.backup import left_out, rows
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.storage import PARTIAL_PREFIX, whole_file
from enrich_site.upgrade import upgrade_database

FORMAT = 2


def write_backup(target: Path, progress: Progress) -> None:
    if target.exists():
        raise InputError(f"{target}: exists already. Choose another name.")
    if not target.parent.is_dir():
        raise InputError(f"{target.parent}: no such folder")
    unfinished_restore.refuse_if_marked()
    if not MigrationRecorder(connection).has_table():
        upgrade_database()
    with whole_file(target) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _write_tables(archive, progress)
        # After the tables: a file is stored before any row names it.
        _write_files(archive, progress)


def _write_tables(archive: zipfile.ZipFile, progress: Progress) -> None:
    with rows.snapshot():
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        models = left_out.without_sessions(rows.models_at(migrations))
        manifest: dict[str, Any] = {
            "format": FORMAT,
            "version": __version__,
            "created": timezone.now().isoformat(),
            "migrations": migrations,
            "enter_again": left_out.tokens_to_enter_again(models),
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
        for model in progress.track(models, "Saving tables"):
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
