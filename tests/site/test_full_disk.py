import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.conftest import postgres_or_skip
from tests.factories.bank import photo
from tests.site.live_study import LiveRater, exported


@pytest.fixture
def small_disk():
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", folder], capture_output=True).returncode:
            pytest.skip("Mounting a small disk needs root on Linux")
        cleanup.callback(subprocess.run, ["umount", "--lazy", folder])
        yield folder


@pytest.fixture
def postgres():
    """A server of its own, because its tables vanish with the disk."""
    with postgres_or_skip() as server:
        yield server


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(small_disk, deployment):
    deployment.environment["ENRICH_DATA_DIR"] = str(small_disk / "data")
    if deployment.postgres:
        move_tables_to(small_disk / "tables", deployment)
    rater = LiveRater(deployment)
    api = deployment.start().api()
    assert rater.answer().is_success

    with contextlib.suppress(OSError), open(small_disk / "filler", "wb") as filler:
        while True:
            filler.write(bytes(4096))
    upload = api.post("/api/pictures/import/", files={"files": ("photo.jpg", photo())})
    refusal = next(reply for reply in (rater.answer() for _ in range(1500)) if not reply.is_success)
    for reply in (upload, refusal):
        assert (reply.status_code, "disk is full" in reply.text) == (507, True)

    (small_disk / "filler").unlink()
    assert rater.answer().is_success
    # The refused request may have stored its answer, and then failed to lease the next task.
    assert len(exported(deployment)) - rater.acknowledged in (0, 1)
    assert not list(small_disk.rglob(".partial-*"))


def move_tables_to(folder, deployment):
    folder.mkdir(mode=0o700)
    shutil.chown(folder, "nobody")
    url = deployment.environment["DATABASE_URL"]
    name = url.rpartition("/")[2]
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(f"CREATE TABLESPACE {name} LOCATION '{folder}'")
        database.execute(f"ALTER DATABASE {name} SET default_tablespace = {name}")
