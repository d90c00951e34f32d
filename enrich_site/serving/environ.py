"""A request's head, from ASGI's terms into WSGI's."""

import ipaddress
import sys
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from django.conf import settings


def environ_of(scope: dict[str, Any]) -> dict[str, Any]:
    """The WSGI environment of an ASGI request, still without its body."""
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": "/" + unquote_to_bytes(scope["raw_path"]).decode("latin-1").lstrip("/"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        if b"_" in raw_name:
            continue  # It would pass for the header with a hyphen, which a proxy may have vouched for.
        name = raw_name.decode("latin-1").upper().replace("-", "_")
        if name not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            name = f"HTTP_{name}"
        value = raw_value.decode("latin-1")
        if name in environ:
            value = environ[name] + ("; " if name == "HTTP_COOKIE" else ",") + value
        environ[name] = value
    if settings.TRUSTED_PROXY and settings.TRUSTED_PROXY in ("*", environ["REMOTE_ADDR"]):
        _believe_proxy(environ)
    return environ


def _believe_proxy(environ: dict[str, Any]) -> None:
    """Only the last address is the proxy's own word. With "*", uvicorn would take the first, which anyone can send."""
    if environ.get("HTTP_X_FORWARDED_PROTO", "").lower() == "https":
        environ["wsgi.url_scheme"] = "https"
    visitor = environ.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    try:
        if visitor.startswith("[") or visitor.count(":") == 1:  # with a port
            visitor = urlsplit(f"//{visitor}").hostname
        environ["REMOTE_ADDR"] = str(ipaddress.ip_address(visitor))
    except ValueError:
        pass  # No address was passed on, so the proxy's stands.
