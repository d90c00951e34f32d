import json
import threading
import zipfile

import pytest

from tests.deployment import Deployment, wait_for
from tests.site.live_study import LiveRater, exported


def contents(path):
    """Every table's rows in no order, and every file."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if name != "manifest.json"}
    return {
        name: sorted(json.dumps(json.loads(line), sort_keys=True) for line in data.splitlines())
        if name.startswith("tables/")
        else data
        for name, data in members.items()
    }


def test_a_backup_during_a_campaign_moves_the_study_to_postgresql_and_back(embedded, production, tmp_path):
    rater, enough = LiveRater(embedded), threading.Event()
    embedded.start()

    def keep_answering():
        while not enough.wait(0.01):
            rater.answer().raise_for_status()

    thread = threading.Thread(target=keep_answering)
    thread.start()
    wait_for(lambda: rater.acknowledged > 5)
    before = rater.acknowledged
    embedded.run("backup", tmp_path / "first.zip")
    enough.set()
    thread.join()

    production.run("restore", tmp_path / "first.zip")
    moved = exported(production)
    assert before <= len(moved) <= rater.acknowledged
    assert moved == exported(embedded)[: len(moved)]

    production.run("backup", tmp_path / "second.zip")
    assert contents(tmp_path / "second.zip") == contents(tmp_path / "first.zip")
    with Deployment(tmp_path / "back") as back:
        back.run("restore", tmp_path / "second.zip")
        assert exported(back) == moved

    rater.deployment = production.start()
    assert rater.answer().is_success
    assert len(exported(production)) == len(moved) + 1
    assert "overwrites nothing" in production.run("restore", tmp_path / "first.zip", check=False).stderr


@pytest.fixture
def old_database(embedded):
    """A database that lacks a migration, as one of an earlier version would."""
    embedded.python("from enrich_site.models import User; User.objects.create_user('kept')")
    embedded.run("migrate", "authtoken", "0001")
    return embedded


USERS_AND_MIGRATIONS = """
from django.db.migrations.recorder import MigrationRecorder
from enrich_site.models import User
print(User.objects.get().username, MigrationRecorder.Migration.objects.filter(app="authtoken").count() > 1)
"""


def test_an_upgrade_keeps_a_copy_and_an_old_backup_restores_whole_or_not_at_all(old_database, tmp_path):
    old_database.run("backup", tmp_path / "old.zip")
    assert old_database.python(USERS_AND_MIGRATIONS) == "kept True"
    assert len(list((old_database.folder / "data").glob("before-upgrade-*.sqlite3"))) == 1

    with zipfile.ZipFile(tmp_path / "old.zip") as whole, zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -9 if name.endswith("_user.jsonl") else None])
    with Deployment(tmp_path / "new") as new:
        assert (
            "cut.zip: not an Enrich backup, or a damaged one"
            in new.run("restore", tmp_path / "cut.zip", check=False).stderr
        )
        new.run("restore", tmp_path / "old.zip")
        assert new.python(USERS_AND_MIGRATIONS) == "kept True"
