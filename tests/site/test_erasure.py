import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from enrich_site.erasure import forget_deleted_rows
from enrich_site.models import Job, User

pytestmark = pytest.mark.django_db(transaction=True)
TEXT = "Words that one person wrote"


def files_with_the_text():
    database = Path(connection.settings_dict["NAME"])
    # Another process reads them: closing a database file here would drop this process's locks on it.
    search = ["grep", "--files-with-matches", TEXT, *database.parent.glob(f"{database.name}*")]
    return subprocess.run(search, capture_output=True, text=True).stdout.split()


@pytest.fixture
def deleted_text():
    # As on the builds of SQLite that leave deleted rows in free pages.
    connection.cursor().execute("PRAGMA secure_delete=OFF")
    User.objects.bulk_create(User(username=f"person-{number}", first_name=TEXT) for number in range(300))
    User.objects.all().delete()
    assert files_with_the_text()


def test_deleted_text_leaves_the_database_its_log_and_the_copies(deleted_text, settings):
    copy = settings.DATA_DIR / "before-upgrade-20260101-000000.sqlite3"
    copy.write_text(TEXT)

    forget_deleted_rows()

    assert files_with_the_text() == []
    assert not copy.exists()
    assert not Job.objects.exists()


def test_a_long_read_leaves_the_work_to_one_job(deleted_text, run_jobs):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM enrich_site_user")
        forget_deleted_rows()
        forget_deleted_rows()
        assert files_with_the_text()

    assert len(run_jobs()) == 1
    assert files_with_the_text() == []
