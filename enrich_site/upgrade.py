"""Bringing the database up to this version, safely when several processes start together."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from enrich_site import unfinished_restore
from enrich_site.errors import InputError

logger = logging.getLogger(__name__)

MIGRATION_LOCK_ID = 0x656E72696368


def upgrade_database() -> None:
    if not _is_behind(MigrationExecutor(connection)) and not unfinished_restore.is_marked():
        return
    with migration_lock():
        # A restore that is running holds the lock, so a mark that is still there was left behind.
        unfinished_restore.refuse_if_marked()
        executor = MigrationExecutor(connection)
        if not _is_behind(executor):
            return
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            copy = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            copy_sqlite(copy)
            logger.info("Upgrading the database. The old one is kept as %s", copy)
        migrate()


def migrate() -> None:
    """Call it with `migration_lock` held."""
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def copy_sqlite(target: Path) -> None:
    connection.ensure_connection()
    target.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(target)) as copy, connection.wrap_database_errors:
            connection.connection.backup(copy)
    except BaseException:
        target.unlink(missing_ok=True)
        raise


def _is_behind(executor: MigrationExecutor) -> bool:
    loader = executor.loader
    unknown = [key for key in loader.applied_migrations if key not in loader.disk_migrations]
    if any(app in loader.migrated_apps for app, _ in unknown):
        raise InputError(f"{settings.DATA_DIR}: this database was written by a newer Enrich. Upgrade Enrich.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK_ID])
