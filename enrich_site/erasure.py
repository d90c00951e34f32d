"""Making deleted rows leave SQLite's files. PostgreSQL's own vacuum does that there."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job
from enrich_site.progress import Progress

JOB = "enrich_site.erasure.rewrite_job"
LARGEST_REWRITTEN_AT_ONCE = 64 * 2**20
JOB_TRIES = 30
SECONDS_BETWEEN_TRIES = 10
# Emptying the log holds up writers while it waits for readers, so it does not wait long.
LOCK_WAIT_SECONDS = 1


def forget_deleted_rows() -> None:
    """Call after an erasure has committed. A database that is large or busy is rewritten by a job."""
    if connection.vendor != "sqlite":
        return
    for copy in settings.DATA_DIR.glob("before-upgrade-*.sqlite3*"):
        copy.unlink(missing_ok=True)
    if _database_file().stat().st_size <= LARGEST_REWRITTEN_AT_ONCE:
        try:
            _rewrite_database()
            return
        except sqlite3.OperationalError:
            pass
    if not Job.objects.filter(function=JOB, state=Job.State.QUEUED).exists():
        enqueue(JOB, "Clear erased answers from the database file")


def rewrite_job(progress: Progress) -> dict[str, str]:
    """Waits for a long reader, such as a backup or a download, to finish."""
    cause = ""
    for _ in progress.track(range(JOB_TRIES), "Rewriting the database file"):
        try:
            _rewrite_database()
            return {"message": "The database file holds nothing of those who were erased."}
        except sqlite3.OperationalError as error:
            cause = str(error)
        time.sleep(SECONDS_BETWEEN_TRIES)
    raise InputError(f"The database file could not be rewritten ({cause}). Try again.")


def _rewrite_database() -> None:
    with closing(sqlite3.connect(_database_file(), timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as database:
        # First, or each try during a long read would add a copy of the database to the log.
        _empty_log(database)
        # Not secure_delete, which misses what was deleted without it and rows that moved between pages.
        database.execute("VACUUM")
        _empty_log(database)


def _empty_log(database: sqlite3.Connection) -> None:
    blocked = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if blocked:
        raise sqlite3.OperationalError("a backup or a download is still reading it")


def _database_file() -> Path:
    return Path(connection.settings_dict["NAME"])
