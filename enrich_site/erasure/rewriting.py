"""Rewriting SQLite's file, so that it holds only the rows that exist."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import connection

# Emptying the log holds up writers while it waits for readers, so it does not wait long.
LOCK_WAIT_SECONDS = 1


def rewrite_database() -> None:
    with closing(sqlite3.connect(database_file(), timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as database:
        # First, or each try during a long read would add a copy of the database to the log.
        _empty_log(database)
        # Not secure_delete, which misses what was deleted without it and rows that moved between pages.
        database.execute("VACUUM")
        _empty_log(database)


def _empty_log(database: sqlite3.Connection) -> None:
    blocked = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if blocked:
        raise sqlite3.OperationalError("a backup or a download is still reading it")


def database_file() -> Path:
    return Path(connection.settings_dict["NAME"])
