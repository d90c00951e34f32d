import sqlite3
import time

from django.conf import settings
from django.db import connection

from enrich_site.erasure.rewriting import database_file, rewrite_database
from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job
from enrich_site.progress import Progress

LARGEST_REWRITTEN_AT_ONCE = 64 * 2**20
JOB_TRIES = 30
SECONDS_BETWEEN_TRIES = 10


def forget_deleted_rows() -> None:
    """Call after an erasure has committed. A database that is large or busy is rewritten by a job."""
    if connection.vendor != "sqlite":
        return
    for copy in settings.DATA_DIR.glob("before-upgrade-*.sqlite3*"):
        copy.unlink(missing_ok=True)
    if database_file().stat().st_size <= LARGEST_REWRITTEN_AT_ONCE:
        try:
            rewrite_database()
            return
        except sqlite3.OperationalError:
            pass
    if not rewrite_when_free.jobs().filter(state=Job.State.QUEUED).exists():
        rewrite_when_free.enqueue("Clear erased answers from the database file", None)


@job("erasure.rewrite_database")
def rewrite_when_free(progress: Progress) -> Result:
    """Waits for a long reader, such as a backup or a download, to finish."""
    cause = ""
    for _ in progress.track(range(JOB_TRIES), "Rewriting the database file"):
        try:
            rewrite_database()
            return Result(message="The database file holds nothing of those who were erased.")
        except sqlite3.OperationalError as error:
            cause = str(error)
        time.sleep(SECONDS_BETWEEN_TRIES)
    raise InputError(f"The database file could not be rewritten ({cause}). Try again.")
