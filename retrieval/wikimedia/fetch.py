"""Fetching from the public internet, and from nowhere else."""

import ipaddress
import json
import socket
import ssl
import threading
import time
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import httpx

from enrich_site.errors import InputError

MAX_BYTES = 30 * 2**20
MAX_SECONDS = 60
MAX_SILENCE = 20  # seconds
MAX_REDIRECTS = 5
GLOBAL_IPV6 = ipaddress.ip_network("2000::/3")
NAT64 = ipaddress.ip_network("64:ff9b::/96")


class UnreachableError(InputError):
    """A service is down or throttles; the same request may work later."""


@dataclass
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    seconds: float = 0

    @cached_property
    def json(self) -> dict[str, Any]:
        """The body's JSON object, or an empty one if it is something else."""
        try:
            return dict(json.loads(self.body))
        except (ValueError, TypeError, RecursionError):
            return {}


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        # Two kinds of IPv6 address carry an IPv4 one, which decides.
        wrapped = ipaddress.IPv4Address(int(ip) % 2**32) if ip in NAT64 else ip.sixtofour
        if wrapped:
            return is_public(str(wrapped))
        return ip in GLOBAL_IPV6 and ip.is_global
    return ip.is_global and not ip.is_multicast


@cache
def _tls_context() -> ssl.SSLContext:
    """httpx's own, made once: reading its certificates takes longer than most requests."""
    return httpx.create_ssl_context()


class Fetcher:
    """GET within limits. `trusted` is the one origin that the operator set, which may be local."""

    def __init__(self, trusted: str = "") -> None:
        self._trusted = _origin(httpx.URL(trusted))
        self._clients: dict[str, httpx.Client] = {}
        self._clients_lock = threading.Lock()

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def get(self, address: str, user_agent: str, seconds: float = MAX_SECONDS) -> Reply:
        deadline = time.monotonic() + seconds
        try:
            url = httpx.URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                reply = self._get_once(url, user_agent, deadline)
                if reply.status not in (301, 302, 303, 307, 308):
                    return reply
                url = url.join(reply.headers.get("Location", ""))
        except (httpx.InvalidURL, UnicodeError):
            raise InputError(f"{address} is not a web address") from None
        except (httpx.HTTPError, OSError) as error:
            raise UnreachableError(f"{url.host} could not be reached ({error})") from error
        raise InputError(f"{address} redirects more than {MAX_REDIRECTS} times")

    def _get_once(self, url: httpx.URL, user_agent: str, deadline: float) -> Reply:
        # Connect to the very address that was checked: a second look-up could give another.
        *others, last = self._addresses(url)
        for address in others:
            try:
                return self._read(url, address, user_agent, deadline)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return self._read(url, last, user_agent, deadline)

    def _addresses(self, url: httpx.URL) -> list[str]:
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise InputError(f"{url} is not a web address")
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
        addresses = [str(socket_address[0]) for *_, socket_address in found]
        if _origin(url) != self._trusted and not all(map(is_public, addresses)):
            raise InputError(f"{url.host} is a private address, which is never fetched")
        return addresses[:4]

    def _client_for(self, host: str) -> httpx.Client:
        # One pool per name, or a connection certified for one host would be reused for another.
        with self._clients_lock:
            if host not in self._clients:
                self._clients[host] = httpx.Client(transport=httpx.HTTPTransport(verify=_tls_context()))
            return self._clients[host]

    def _read(self, url: httpx.URL, address: str, user_agent: str, deadline: float) -> Reply:
        seconds_left = max(0.1, deadline - time.monotonic())
        with self._client_for(url.host).stream(
            "GET",
            url.copy_with(host=address),
            headers={"Host": url.netloc.decode(), "User-Agent": user_agent, "Accept-Encoding": "gzip"},
            timeout=httpx.Timeout(min(MAX_SILENCE, seconds_left), connect=min(8, seconds_left)),
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response:
            if response.headers.get("Content-Encoding", "gzip") not in ("gzip", "identity"):
                raise InputError(f"{url.host} answered in an encoding that was not asked for")
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise InputError(f"{url} is larger than the limit of {MAX_BYTES >> 20} MB")
                if time.monotonic() > deadline:
                    raise UnreachableError(f"{url} took too long")
            return Reply(response.status_code, response.headers, bytes(body))


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
