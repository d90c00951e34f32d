import json
import subprocess
import threading
import zipfile

import httpx

from tests.deployment import Deployment, free_port, wait_for
from tests.released.files import EXPORTS, KEYS, RELEASE, unpack_data_folder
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


def test_a_backup_during_a_campaign_moves_the_study_to_postgresql_and_back(embedded, production, migrated, tmp_path):
    rater = LiveRater(migrated(embedded))
    enough = threading.Event()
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


def test_a_backup_opens_nothing_to_its_reader_and_says_what_to_enter_again(embedded, tmp_path):
    unpack_data_folder(embedded)
    secrets = [KEYS["api_token"], KEYS["prolific_token"], KEYS["session"]]
    secrets.append((embedded.folder / "data" / "secret_key").read_text())
    embedded.run("backup", tmp_path / "before-upgrade.zip")
    embedded.run("sign_in_link")
    assert len(list((embedded.folder / "data").glob("before-upgrade-*.sqlite3"))) == 1
    embedded.run("backup", tmp_path / "after-upgrade.zip")

    for name in ("before-upgrade.zip", "after-upgrade.zip"):
        with zipfile.ZipFile(tmp_path / name) as archive:
            content = b"".join(archive.read(member) for member in archive.namelist())
        assert [secret for secret in secrets if secret.encode() in content] == []
    with Deployment(tmp_path / "new") as new:
        notes = new.run("restore", tmp_path / "before-upgrade.zip").stderr
        assert "Enter the Prolific API token of the campaign “Crowd” again" in notes
        new.start_web()
        headers = {"Authorization": f"Token {KEYS['api_token']}"}
        study = httpx.get(f"{new.url}/api/campaigns/crowd/prolific/", headers=headers, trust_env=False).json()
        assert (study["study_id"], study["has_token"]) == ("57d1", False)


def start_restore(deployment):
    command = [*deployment.program, "restore", RELEASE / "backup.zip"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=deployment.folder, env=deployment.environment, text=True, **pipes)


def test_a_killed_restore_is_not_served_and_one_of_two_new_ones_repeats_it(deployment):
    killed = start_restore(deployment)
    wait_for((deployment.folder / "data" / "files" / "uploads").exists)
    killed.kill()
    killed.communicate()
    assert "has not finished" in deployment.run("backup", check=False).stderr
    assert "Run `enrich restore` again" in deployment.run("start", "--port", free_port(), check=False).stderr

    restores = [start_restore(deployment), start_restore(deployment)]
    [(nothing, refusal), (success, _)] = sorted(restore.communicate() for restore in restores)

    assert (nothing, "overwrites nothing" in refusal) == ("", True)
    assert success.startswith("Restored")
    answers = deployment.run("export_annotations", "rating").stdout.splitlines()[1:]
    assert len(answers) == len(EXPORTS["/api/campaigns/rating/export/answers.csv?platform_ids=true"])


def test_a_damaged_backup_is_not_served(embedded, tmp_path):
    with zipfile.ZipFile(RELEASE / "backup.zip") as whole, zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -9 if name.endswith("_user.jsonl") else None])

    refusal = embedded.run("restore", tmp_path / "cut.zip", check=False).stderr

    assert "cut.zip: not an Enrich backup, or a damaged one" in refusal
    assert "has not finished" in embedded.run("sign_in_link", check=False).stderr
