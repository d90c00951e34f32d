"""The web server, and the child processes that run jobs beside it when there is no Celery."""

import gc
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from enrich_site.errors import InputError

logger = logging.getLogger(__name__)

THREADS = 8
CONNECTIONS = 2000
# Long jobs yield to raters' requests. What a person waits for has a process of its own.
RUNNERS = (("default", "gpu", "web"), ("ask",), ("draft",))


def listen(host: str, port: int) -> Any:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=CONNECTIONS)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another with --host or --port.") from error
    proxy = {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    application = get_wsgi_application()
    import_module(settings.ROOT_URLCONF)
    gc.collect()
    gc.freeze()  # What is loaded by now lives for ever; later collections need not walk it.
    return waitress.create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        outbuf_high_watermark=2**20,
        ident="Enrich",
        **(proxy if settings.TRUSTED_PROXY else {}),
    )


@contextmanager
def embedded_runner() -> Iterator[None]:
    stopping = threading.Event()
    lanes = () if settings.CELERY_BROKER_URL else RUNNERS
    keepers = [threading.Thread(target=_keep_running, args=(each, stopping), daemon=True) for each in lanes]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join(10)


def _keep_running(lanes: tuple[str, ...], stopping: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "enrich_site", "worker", "--child", "--queues", ",".join(lanes)]
    search_path = os.pathsep.join(filter(None, [str(settings.PACKAGE_DIR.parent), os.environ.get("PYTHONPATH")]))
    while not stopping.is_set():
        # The child ends when this pipe closes, so it cannot outlive even a killed server.
        with subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, "PYTHONPATH": search_path}) as child:
            while child.poll() is None and not stopping.wait(0.5):
                pass
        if not stopping.wait(1):
            logger.warning("The runner of %s stopped with status %s; starting it again", lanes, child.returncode)
