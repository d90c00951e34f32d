"""Every server here is made by the test, on loopback. Other addresses are only classified."""

import gzip
import socket
from contextlib import closing

import pytest

from enrich_site.errors import InputError
from retrieval.wikimedia import fetch
from retrieval.wikimedia.fetch import Fetcher, is_public
from tests.factories.wikipedia import loopback_server


def get(url, trusted=""):
    with closing(Fetcher(trusted)) as fetcher:
        return fetcher.get(url, "test")


@pytest.fixture
def private_server():
    """Its address. No request may reach it."""
    reached = []
    with loopback_server(lambda request: reached.append(request.path) or (200, {}, b"secret")) as url:
        yield url
    assert reached == []


def test_only_public_addresses_count_as_public():
    private = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255
        :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"""
    public = "185.15.59.224 2a02:ec80:300:ed1a::1 64:ff9b::b90f:3be0"
    assert [address for address in f"{private} {public}".split() if is_public(address)] == public.split()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1"])
def test_a_private_address_is_refused_in_any_spelling(private_server, host):
    with pytest.raises(InputError, match="private address"):
        get(private_server.replace("127.0.0.1", host))


def test_a_redirect_to_a_private_address_is_refused(private_server):
    with (
        loopback_server(lambda _: (302, {"Location": private_server}, b"")) as url,
        pytest.raises(InputError, match="private address"),
    ):
        get(url, trusted=url)


def test_a_name_is_looked_up_once_and_sent_as_the_host(monkeypatch):
    asked = []
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: asked.append(host) or real("127.0.0.1", *a, **k))
    with loopback_server(lambda request: (200, {}, request.headers["Host"].encode())) as url:
        named = url.replace("127.0.0.1", "wiki.test")
        assert get(named, trusted=named).body.decode() == named.removeprefix("http://")
    assert asked.count("wiki.test") == 1


def test_other_schemes_are_refused(tmp_path):
    for url in (tmp_path.as_uri(), "data:text/plain,x", "no address", "http://"):
        with pytest.raises(InputError, match="not a web address"):
            get(url)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((302, {"Location": "/again"}, b""), "redirects more than"),
        ((200, {}, bytes(2**20 + 1)), "larger than the limit"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**21))), "larger than the limit"),
        ((200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(gzip.compress(b"x"))), "encoding"),
    ],
    ids=["loop", "large", "packed", "packed twice"],
)
def test_endless_answers_are_cut_off(monkeypatch, answer, cause):
    monkeypatch.setattr(fetch, "MAX_BYTES", 2**20)
    with loopback_server(lambda _: answer) as url, pytest.raises(InputError, match=cause):
        get(url, trusted=url)
