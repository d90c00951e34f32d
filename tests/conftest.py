import functools
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.cache import cache
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from enrich_site.accounts.people import sign_in_path
from enrich_site.jobs.execution import work
from enrich_site.models import Job, User
from tests.deployment import Deployment, MissingProgram, Postgres

# The headless shell first: it loads a page with well under half the processor time of the whole browser.
CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"CI must not skip this test: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path_factory):
    settings.DATA_DIR = tmp_path_factory.mktemp("data")
    settings.MEDIA_ROOT = settings.DATA_DIR / "files"
    cache.clear()


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("ENRICH_TEST_DATA", Path(__file__).parents[2] / "shared")).resolve()
    if not (folder / "data").is_dir():
        pytest.skip(f"No real books and ratings in {folder}; set ENRICH_TEST_DATA")
    return folder


@pytest.fixture
def researcher(db):
    return User.objects.create_user("researcher", role=User.Role.RESEARCHER)


@pytest.fixture
def outsider(db):
    """A researcher who is on none of the test's campaigns."""
    return User.objects.create_user("outsider", role=User.Role.RESEARCHER)


@pytest.fixture
def editor(db):
    return User.objects.create_user("editor", role=User.Role.EDITOR)


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def researcher_client(researcher):
    return client_of(researcher)


@pytest.fixture
def editor_client(editor):
    return client_of(editor)


@pytest.fixture
def outsider_client(outsider):
    return client_of(outsider)


@pytest.fixture
def api(researcher):
    client = APIClient()
    client.force_authenticate(researcher)
    return client


@pytest.fixture
def run_jobs(db, monkeypatch):
    """Runs every queued job here and returns them. A failed job fails the test, unless `may_fail`."""
    # The heartbeat's thread cannot see into the test's transaction, and would take the job for cancelled.
    monkeypatch.setattr("enrich_site.jobs.execution.HEARTBEAT_SECONDS", 3600)

    def run(may_fail=False):
        queued = list(Job.objects.due().values_list("pk", flat=True))
        while work(Job.objects.all()):
            pass
        jobs = list(Job.objects.filter(pk__gte=min(queued)).order_by("pk")) if queued else []
        assert may_fail or not [job.error for job in jobs if job.error]
        return jobs

    return run


@pytest.fixture(scope="session")
def tiny_checkpoints(tmp_path_factory):
    from tests.factories.ranking import tiny_encoder, tiny_sentence_encoder

    encoder = tmp_path_factory.mktemp("encoder")
    sentence_encoder = tmp_path_factory.mktemp("sentence-encoder")
    tiny_encoder(encoder)
    tiny_sentence_encoder(sentence_encoder)
    return str(encoder), str(sentence_encoder)


@pytest.fixture
def tiny_models(settings, tiny_checkpoints):
    settings.ENCODER, settings.SENTENCE_ENCODER = tiny_checkpoints
    settings.MULTILINGUAL_ENCODER = settings.SENTENCE_ENCODER


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    installed = [name for name in CHROMIUM_NAMES if shutil.which(name)]
    if not installed:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which(installed[0]), args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def new_page(browser, live_server):
    """Opens a page in a browser of its own. A script error or a blocked resource on it fails the test."""
    contexts = []
    problems = []

    def open_page(**options):
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(new_page):
    return new_page(viewport={"width": 1280, "height": 900})


@pytest.fixture
def sign_in():
    def sign_in(page, user):
        user.refresh_from_db()
        page.goto(sign_in_path(user))

    return sign_in


@pytest.fixture(scope="session")
def assert_accessible():
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        # Preloading would fetch the stylesheet in a way that the content security policy forbids.
        results = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        assert results.violations_count == 0, results.generate_report()

    return check


@contextmanager
def postgres_or_skip():
    try:
        server = Postgres()
    except MissingProgram as error:
        pytest.skip(str(error))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def postgres():
    with postgres_or_skip() as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    """Real processes on SQLite; nothing is started yet."""
    with Deployment(tmp_path / "embedded", ENRICH_EXTRA_APPS="tests.sample_app") as deployment:
        yield deployment


@pytest.fixture
def production(tmp_path, postgres):
    """Real processes on PostgreSQL, Redis and Celery; only those services are started yet."""
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with Deployment(tmp_path / "production", postgres, ENRICH_EXTRA_APPS="tests.sample_app") as deployment:
        yield deployment


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Gives a new deployment a database that is migrated already, and returns the deployment."""

    @functools.cache
    def template(postgres):
        with Deployment(tmp_path_factory.mktemp("migrated"), postgres) as deployment:
            deployment.run("migrate", "--skip-checks")
        return deployment

    def give_database(deployment):
        deployment.copy_database_of(template(deployment.postgres))
        return deployment

    return give_database


@pytest.fixture(params=["embedded", "production"])
def deployment(request):
    return request.getfixturevalue(request.param)
