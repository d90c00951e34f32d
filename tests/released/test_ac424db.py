"""The data folder and the backup that ac424db made open whole. Only commands and HTTP are used."""

import json
import re
import zipfile
from pathlib import Path
from random import Random

import httpx
import pytest

from enrich_site import __version__
from tests.deployment import Deployment, finished, free_port, wait_for
from tests.factories.hub import Hub
from tests.released import changes
from tests.released.exports import differences, read_export
from tests.released.files import EXPORTS, KEYS, RELEASE, unpack_data_folder
from tests.released.hub_cache import cache_checkpoints
from tests.released.visitors import answer_pages, checked_inputs, send_form


@pytest.fixture(scope="module")
def models(tmp_path_factory, tiny_checkpoints):
    """The settings of a machine that has the models in its cache, and reaches a stand-in for the hub."""
    hub = Hub()
    commits = [hub.publish(checkpoint) for checkpoint in tiny_checkpoints]
    settings = cache_checkpoints(tmp_path_factory.mktemp("hub"), tiny_checkpoints, commits)
    yield settings | {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1"}
    hub.stop()


@pytest.fixture(scope="module", params=["folder", "backup-on-sqlite", "backup-on-postgresql"])
def site(request, tmp_path_factory, models):
    """A running site. `backup` and `exports` are taken before any rater or queued job changes something."""
    folder = tmp_path_factory.mktemp("released")
    postgres = request.getfixturevalue("postgres") if "postgresql" in request.param else None
    with Deployment(folder, postgres, **models) as site:
        site.origin = request.param
        if site.origin == "folder":
            unpack_data_folder(site)
            site.run("sign_in_link")
        else:
            site.run("restore", RELEASE / "backup.zip")
        site.backup = folder / "upgraded.zip"
        site.run("backup", site.backup)
        port = free_port()
        site.url = f"http://127.0.0.1:{port}"
        # Django's own server runs no jobs.
        server = site.service([*site.program, "runserver", "--noreload", port], port)
        site.exports = {path: api(site).get(path) for path in EXPORTS}
        server.stop()
        site.start()
        yield site


def browser(site, **options):
    return httpx.Client(base_url=site.url, follow_redirects=True, timeout=120, trust_env=False, **options)


def api(site):
    return browser(site, headers={"Authorization": f"Token {KEYS['api_token']}"})


def assert_explained(found, explained):
    """Fails with one example for each place that differs and matches no pattern."""
    examples = {}
    for place, old, new in found:
        if not any(re.fullmatch(pattern, place) for pattern in explained):
            examples.setdefault(place, f"{place}: {old!r:.200} became {new!r:.200}")
    assert not examples, "\n".join(["Not listed in changes.py:", *examples.values()])


def tables_of(backup):
    """{table: {first column: row}}"""
    tables = {}
    with zipfile.ZipFile(backup) as archive:
        for name in archive.namelist():
            if name.startswith("tables/"):
                header, *rows = map(json.loads, archive.read(name).splitlines())
                tables[Path(name).stem] = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    return tables


def files_of(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith("files/")}


def test_every_row_is_there(site):
    today = tables_of(site.backup)
    found = []
    for table, rows in tables_of(RELEASE / "backup.zip").items():
        rows_today = today.get(changes.RENAMED_TABLES.get(table, table), {})
        renamed = changes.RENAMED_COLUMNS.get(table, {})
        for key, row in rows.items():
            expected = {renamed.get(column, column): value for column, value in row.items()}
            found.extend(differences(expected, rows_today.get(key), table))

    assert_explained(found, changes.CHANGED_ROWS)


def test_every_file_is_there(site):
    files = files_of(RELEASE / "backup.zip")

    assert len(files) == 30
    assert files.items() <= files_of(site.backup).items()


def test_the_old_api_token_gets_the_old_exports(site):
    found = []
    for path, export in EXPORTS.items():
        # A signature names the version that made it. All the rest of it must stay.
        expected = json.loads(json.dumps(export).replace("enrich:0.1.0|data:", f"enrich:{__version__}|data:"))
        found.extend(differences(expected, read_export(site.exports[path]), path.partition("?")[0]))

    assert_explained(found, changes.CHANGED_EXPORTS)


def test_everyone_signs_in_to_their_own_account(site):
    for name, password in KEYS["passwords"].items():
        visitor = browser(site)
        visitor.get("/sign-in/")
        home = send_form(visitor, "/sign-in/", username=name, password=password)

        assert home.url.path == "/"
        assert name in home.text
        assert visitor.get("/campaigns/rating/").is_success == (name != "Rita@example.org")


def test_a_session_outlasts_an_upgrade_but_not_a_restore(site):
    page = browser(site, cookies={"enrich_session": KEYS["session"]}).get("/account/")

    assert page.url.path == ("/account/" if site.origin == "folder" else "/sign-in/")


def test_a_restore_does_not_use_the_backups_secret_key(site):
    with zipfile.ZipFile(RELEASE / "backup.zip") as archive:
        old_key = json.loads(archive.read("manifest.json"))["secret_key"]

    assert ((site.folder / "data" / "secret_key").read_text() == old_key) == (site.origin == "folder")


def test_the_prolific_token_is_kept(site):
    assert api(site).get("/api/campaigns/crowd/prolific/").json()["has_token"]


def test_halfway_raters_get_their_drafts_back_and_finish(site):
    for slug, draft in KEYS["drafts"].items():
        rater = browser(site)
        token = KEYS["raters"][slug]["halfway"]
        before = api(site).get(f"/api/campaigns/{slug}/dashboard/").json()

        assert checked_inputs(rater.get(f"/rate/{token}/").text) == draft
        _, last_reply = answer_pages(rater, token, Random(0))

        assert last_reply["state"] == "finished"
        assert last_reply["code"] == api(site).get(f"/api/campaigns/{slug}/").json()["completion_code"]
        assert api(site).get(f"/api/campaigns/{slug}/dashboard/").json()["places_done"] > before["places_done"]


def test_other_raters_links_open_where_they_left_off(site):
    for slug in ("rating", "screening", "highlighting"):
        pages = {}
        for state in ("finished", "not_consented", "invited"):
            pages[state] = browser(site).get(f"/rate/{KEYS['raters'][slug][state]}/").text

        assert api(site).get(f"/api/campaigns/{slug}/").json()["completion_code"] in pages["finished"]
        assert 'name="agree"' in pages["not_consented"]
        assert "Start" in pages["invited"]


def test_queued_jobs_run(site):
    jobs = [finished(api(site), {"id": number}) for number in KEYS["queued_jobs"]]

    assert [(job["title"], job["error"]) for job in jobs if job["state"] != "done"] == []
    assert api(site).get("/api/books/waiting/").json()["sections"] == 2
    assert {run["system"] for run in api(site).get("/api/runs/?book=machines").json()["results"]} >= {"gold", "joint"}


def test_the_researchers_pages_open(site):
    owner = browser(site)
    owner.get(site.run("sign_in_link", "--port", site.url.rpartition(":")[2]).stdout.strip())
    paths = ["/books/landscapes/", "/books/landscapes/runs/compare/", "/books/landscapes/curate/1/", "/training/1/"]
    paths += ["/books/landscapes/evaluations/1/", "/alignment/analyses/1/", "/campaigns/draft/", "/people/", "/jobs/"]
    for slug in ("rating", "screening", "highlighting", "crowd", "imported"):
        paths += [f"/campaigns/{slug}/", f"/campaigns/{slug}/raters/", f"/campaigns/{slug}/results/"]

    replies = {path: owner.get(path) for path in paths}
    assert [path for path, reply in replies.items() if not reply.is_success or reply.url.path == "/sign-in/"] == []


def test_an_erased_persons_words_leave_the_data_folder(site):
    answers = EXPORTS["/api/campaigns/screening/export/answers.csv?platform_ids=true"]
    comment = next(row for row in answers if row["question"] == "comment")
    raters = "/api/campaigns/screening/raters/"
    [rater] = api(site).get(raters, params={"name": comment["rater"]}).json()["results"]

    def files_with_the_comment():
        files = (site.folder / "data").glob("*.sqlite3*")
        return [file for file in files if comment["value"].encode() in file.read_bytes()]

    assert files_with_the_comment() or site.postgres
    api(site).delete(f"{raters}{rater['id']}/").raise_for_status()

    assert comment["value"] not in api(site).get("/api/campaigns/screening/export/answers.csv").text
    wait_for(lambda: not files_with_the_comment())
