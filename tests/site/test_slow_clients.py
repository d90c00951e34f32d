"""One real server, and clients that stall, flood it or wait for a model."""

import re
import signal
import socket
from contextlib import ExitStack
from urllib.parse import urlencode

import httpx
import psutil
import pytest

from tests.deployment import Deployment, wait_for
from tests.site.live_study import LiveRater

CROWD = 50
LARGE = 250 * 2**20
SCRIPT = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
DOWNLOAD = "/api/campaigns/long/export/records.jsonl"
SETUP = """
from enrich_site.accounts.people import ensure_owner, sign_in_path
from tests.factories.rater import pair_campaign
texts = [f"Text {number}. " + "word " * 6000 for number in range(200)]
pair_campaign(texts=texts, slug="long", researcher=ensure_owner())
print(sign_in_path(ensure_owner()))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated):
    """Its broker is not there, so no runner starts and every search waits."""
    folder = tmp_path_factory.mktemp("site")
    with Deployment(folder, CELERY_BROKER_URL="memory://", TMPDIR=folder) as site:
        site.rater = LiveRater(migrated(site))
        site.start_web()
        site.client = site.api()
        site.browser = httpx.Client(base_url=site.url, trust_env=False)
        site.browser.get(site.python(SETUP))
        site.token = f"Authorization: {site.client.headers['Authorization']}"
        site.process = psutil.Process(site.web.process.pid)
        yield site
        assert_stops_in_good_order(site)


def assert_stops_in_good_order(site):
    site.web.process.terminate()
    assert site.web.process.wait(60) == 0
    assert "Traceback" not in site.web.log.read_text()


@pytest.fixture
def connect():
    """Opens a connection that reads nothing by itself, and sends the head of a request."""
    with ExitStack() as stack:

        def connect(site, line, *headers, end="\r\n\r\n"):
            connection = stack.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            connection.settimeout(60)
            connection.connect(("127.0.0.1", site.web.port))
            connection.sendall(("\r\n".join([f"{line} HTTP/1.1", "Host: 127.0.0.1", *headers]) + end).encode())
            return connection

        yield connect


def status_of(connection):
    return int(connection.recv(12, socket.MSG_WAITALL)[-3:])


def assert_serves_others(site):
    assert httpx.get(f"{site.url}/health/live", timeout=15, trust_env=False).is_success
    assert site.rater.answer().is_success


def database_connections(site):
    return sum(file.path.endswith(".sqlite3-wal") for file in site.process.open_files())


def test_clients_that_stop_reading_a_file_stop_nobody(site, connect):
    stalled = [connect(site, f"GET {SCRIPT}") for _ in range(CROWD)]
    assert {status_of(connection) for connection in stalled} == {200}
    assert_serves_others(site)
    whole = site.client.get(SCRIPT).content
    assert site.client.get(SCRIPT, headers={"Range": "bytes=10-99999"}).content == whole[10:100_000]


def test_stalled_downloads_stop_nobody_and_hold_no_database_connection(site, connect):
    whole = site.client.get(DOWNLOAD)
    assert (len(whole.content) > 6_000_000, whole.headers["Transfer-Encoding"]) == (True, "chunked")
    threads = site.process.num_threads()
    stalled = [connect(site, f"GET {DOWNLOAD}", site.token, "Connection: close") for _ in range(CROWD)]
    assert {status_of(connection) for connection in stalled} == {200}
    assert_serves_others(site)
    assert site.client.get(DOWNLOAD).content == whole.content
    wait_for(lambda: database_connections(site) <= 8, 30)  # the web threads' own
    assert site.process.num_threads() == threads

    stalled[0].setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**20)
    chunked = stalled[0].makefile("rb").read().partition(b"\r\n\r\n")[2]
    assert b"".join(chunked.split(b"\r\n")[1::2]) == whole.content


def test_clients_that_send_slowly_stop_nobody(site, connect):
    for _ in range(CROWD):
        connect(site, "GET /health/live", end="\r\nX-Slow: ")
        connect(site, f"POST /rate/{site.rater.token}/save/", "Content-Length: 1000000").sendall(b"page=")
        connect(site, "POST /api/pictures/import/", site.token, "Content-Length: 1000000").sendall(b"--")
    assert_serves_others(site)


def test_searches_that_wait_for_a_model_stop_nobody(site, connect):
    threads = site.process.num_threads()
    for _ in range(CROWD):
        connect(site, "GET /api/pictures/search/?text=roof", site.token)
    wait_for(lambda: site.process.num_threads() >= threads + CROWD, 15)
    assert_serves_others(site)
    assert database_connections(site) <= 8 + 4

    # The searches would go on waiting for minutes, with their threads and connections, into whichever test is next.
    assert_stops_in_good_order(site)
    site.web.start()
    site.process = psutil.Process(site.web.process.pid)
    assert_serves_others(site)


@pytest.mark.parametrize(
    ("path", "who", "content_type", "status"),
    [
        ("/api/pictures/import/", "", "multipart/form-data", 401),
        ("/api/pictures/import/", "Authorization: Token wrong", "multipart/form-data", 401),
        ("/sign-in/", "Cookie: enrich_session=wrong-session", "multipart/form-data", 413),
        ("/api/rate/unknown/", "", "multipart/form-data", 413),
        ("/nowhere/", "owner", "multipart/form-data", 404),
        ("/api/campaigns/", "owner", "application/json", 413),
    ],
)
def test_a_large_body_is_refused_before_it_is_sent(site, connect, path, who, content_type, status):
    headers = [f"Content-Length: {LARGE}", f"Content-Type: {content_type}", site.token if who == "owner" else who]
    assert status_of(connect(site, f"POST {path}", *filter(None, headers))) == status


def test_a_body_of_unknown_length_is_cut_off(site, connect):
    connection = connect(site, "POST /api/pictures/import/", "Transfer-Encoding: chunked")
    chunk = b"20000\r\n" + bytes(0x20000) + b"\r\n"
    connection.sendall(chunk)
    assert status_of(connection) == 401
    with pytest.raises(ConnectionError):
        for _ in range(LARGE // len(chunk)):
            connection.sendall(chunk)


@pytest.mark.parametrize("more", [b"a" * 1000, b"\r\n\r\nGET /health/live HTTP/1.1\r\nHost: localhost"])
def test_a_head_or_a_queue_of_requests_without_end_is_cut_off(site, connect, more):
    connection = connect(site, "GET /health/live", end="\r\nX-Long: ")
    with pytest.raises(ConnectionError):
        for _ in range(1000):
            connection.sendall(more * 1000)


def test_signed_in_uploads_may_be_large_with_or_without_a_length(site):
    files = {"files": ("large.zip", bytes(20 * 2**20))}
    csrf_token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', site.browser.get("/pictures/").text)[1]
    by_session = site.browser.post("/api/pictures/import/", files=files, headers={"X-CSRFToken": csrf_token})
    form = site.client.build_request("POST", "/api/pictures/import/", files=files)
    headers = {"Content-Type": form.headers["Content-Type"]}
    chunked = site.client.post("/api/pictures/import/", content=iter(form.stream), headers=headers)
    assert (by_session.status_code, chunked.status_code) == (202, 202)
    assert [path.stat().st_size for path in site.folder.rglob("large.zip")] == [20 * 2**20] * 2


def test_a_raters_longest_page_fits(site):
    page = site.client.get(f"/api/rate/{site.rater.token}/").json()["page"]
    form = {"page": page, "sequence": 1} | {f"q.{number}": "😀" * 5000 for number in range(40)}
    assert len(urlencode(form)) > 2_400_000
    assert site.rater.client.post(f"{site.url}/rate/{site.rater.token}/save/", data=form).is_success


def test_a_full_server_makes_room_and_stops_in_good_order(embedded, migrated, connect):
    migrated(embedded)
    few_files = ["bash", "-c", 'ulimit -n 150; exec "$@"', "-"]
    embedded.program = [*few_files, *embedded.program]
    server = embedded.start_web().process
    runners = wait_for(lambda: len(children := psutil.Process(server.pid).children()) == 3 and children)
    for _ in range(300):
        status_of(connect(embedded, f"GET {SCRIPT}"))
    assert httpx.get(f"{embedded.url}/health/live", timeout=15, trust_env=False).is_success

    server.send_signal(signal.SIGTERM)
    assert server.wait(60) == 0
    assert "Traceback" not in embedded.web.log.read_text()
    assert not psutil.wait_procs(runners, 60)[1]
