"""The server's parts, with limits small enough to reach."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest
import uvicorn
from django.http import StreamingHttpResponse
from uvicorn.server import ServerState

from enrich_site.errors import BusyError
from enrich_site.failures import Failure
from enrich_site.jobs import asking
from enrich_site.serving import bodies, connections, spool
from enrich_site.serving.allowances import Allowance
from enrich_site.serving.environ import environ_of
from enrich_site.serving.replies import generated_pieces
from enrich_site.serving.room import Room
from enrich_site.serving.threads import Threads

THREADS = Threads(1)
CHUNK = 100_000


def run(coroutine):
    """In a thread of its own, since the browser tests leave an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()


@pytest.mark.parametrize(
    ("trusted", "forwarded", "address"),
    [
        ("", "127.0.0.9", "127.0.0.1"),
        ("127.0.0.2", "127.0.0.9", "127.0.0.1"),
        ("127.0.0.1", "127.0.0.8, 127.0.0.9", "127.0.0.9"),
        ("*", "127.0.0.8, 127.0.0.9:4711", "127.0.0.9"),
        ("*", "[::1]:4711", "::1"),
        ("*", "::1", "::1"),
        ("*", "[no:address", "127.0.0.1"),
    ],
)
def test_only_a_trusted_proxy_names_the_visitor(settings, trusted, forwarded, address):
    settings.TRUSTED_PROXY = trusted
    headers = [
        (b"x-forwarded-for", forwarded.encode()),
        (b"x_forwarded_for", b"127.0.0.7"),
        (b"x-forwarded-proto", b"https"),
    ]
    peers = {"server": ("127.0.0.1", 8000), "client": ("127.0.0.1", 9000)}
    request = {"method": "GET", "raw_path": b"/", "query_string": b"", "http_version": "1.1", "headers": headers}
    environ = environ_of(peers | request)
    assert environ["REMOTE_ADDR"] == address
    assert environ["wsgi.url_scheme"] == ("https" if trusted in ("*", "127.0.0.1") else "http")


def test_without_room_a_download_keeps_to_its_readers_pace(monkeypatch, db):
    room = Room(3 * CHUNK)
    monkeypatch.setattr(spool, "DOWNLOADS_ROOM", room)
    received = bytearray()
    ahead = []

    def chunks():
        for number in range(30):
            ahead.append(number * CHUNK - len(received))
            yield bytes([number]) * CHUNK

    async def download():
        async for piece in generated_pieces(StreamingHttpResponse(chunks()), THREADS):
            received.extend(piece)
            await asyncio.sleep(0.002)

    run(download())
    assert received == b"".join(bytes([number]) * CHUNK for number in range(30))
    assert max(ahead) <= 4 * CHUNK
    assert not room.is_full


def test_an_abandoned_download_is_not_made_to_its_end(db):
    ended = threading.Event()

    def endless():
        try:
            while True:
                yield b"row"
        finally:
            ended.set()

    async def abandon():
        async with aclosing(generated_pieces(StreamingHttpResponse(endless()), THREADS)) as pieces:
            await anext(pieces)

    run(abandon())
    assert ended.wait(60)


def test_a_download_that_fails_does_not_end_as_if_whole(db):
    async def download():
        rows = (str(1 / number) for number in (1, 0))
        return [piece async for piece in generated_pieces(StreamingHttpResponse(rows), THREADS)]

    with pytest.raises(ZeroDivisionError):
        run(download())


def test_bodies_on_their_way_share_a_bounded_room(monkeypatch):
    allowance = Allowance(100 * CHUNK, Failure(413, "Too large"), Room(3 * CHUNK))
    monkeypatch.setattr(bodies, "allowance_for", lambda environ: allowance)

    async def receive():
        return {"type": "http.request", "body": bytes(CHUNK), "more_body": True}

    async def upload():
        async with bodies.received_body({}, receive, THREADS):
            pass

    with pytest.raises(BusyError):
        run(upload())
    assert not allowance.room.is_full


@pytest.mark.parametrize(
    ("sent", "reply"),
    [
        (b"", b""),
        (b"GET / HTTP/1.1\r\nHo", b""),
        (b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n", b""),
        (b"GET / HTTP/1.1\r\nHost: a\r\n\r\n", b"HTTP/1.1 204"),
    ],
)
def test_a_silent_client_is_dropped_but_not_one_that_waits_for_us(monkeypatch, sent, reply):
    async def slow_application(scope, receive, send):
        if (await receive())["type"] == "http.request":
            await asyncio.sleep(1)
            await send({"type": "http.response.start", "status": 204})
            await send({"type": "http.response.body"})

    async def talk():
        config = uvicorn.Config(slow_application, log_config=None, ws="none", timeout_keep_alive=100)
        config.load()
        ours, theirs = socket_pair()
        theirs.sendall(sent)
        connection = connections.BoundedConnection(config, ServerState(), {})
        await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, ours)
        with theirs, theirs.makefile("rb") as replies:
            return await asyncio.to_thread(replies.read)

    monkeypatch.setattr(connections, "SILENT_SECONDS", 0.3)
    assert run(talk())[:12] == reply


def socket_pair():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        theirs = socket.create_connection(listener.getsockname(), timeout=30)
        return listener.accept()[0], theirs


def test_a_search_is_refused_at_once_when_too_many_wait(monkeypatch, api):
    monkeypatch.setattr(asking, "_askers", threading.Semaphore(0))
    reply = api.get("/api/pictures/search/?text=roof")
    assert (reply.status_code, "Try again" in reply.json()["detail"]) == (503, True)
