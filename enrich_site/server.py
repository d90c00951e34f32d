"""The web server, and the child processes that run jobs beside it when there is no Celery."""

import gc
import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import uvicorn
from django.conf import settings
from filelock import FileLock

from enrich_site.errors import InputError
from enrich_site.serving.connections import SILENT_SECONDS, BoundedConnection
from enrich_site.serving.gateway import Gateway

logger = logging.getLogger(__name__)

CONNECTIONS = 2000
OPEN_FILES = 10_000
STOP_SECONDS = 5
# Long jobs yield to raters' requests. What a person waits for has a process of its own.
RUNNERS = (("default", "gpu", "web"), ("ask",), ("draft",))


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=CONNECTIONS)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another with --host or --port.") from error


def load_server() -> uvicorn.Server:
    """The server with all of Enrich loaded. From now on SIGTERM stops the process as Ctrl+C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Each connection may hold a file too, and Django needs some of its own.
    BoundedConnection.most_connections = min(CONNECTIONS, _allow_open_files() // 3)
    config = uvicorn.Config(
        Gateway(),
        interface="asgi3",
        loop="asyncio",
        http=BoundedConnection,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        headers=[("server", "Enrich")],
        backlog=CONNECTIONS,
        timeout_keep_alive=SILENT_SECONDS,
        timeout_graceful_shutdown=STOP_SECONDS,
    )
    config.load()
    import_module(settings.ROOT_URLCONF)
    sys.setswitchinterval(0.001)  # While a download is made, a rater waits this long after each query, not 5 ms.
    gc.collect()
    gc.freeze()  # What is loaded by now lives for ever; later collections need not walk it.
    return uvicorn.Server(config)


def _allow_open_files() -> int:
    """Raise the limit on open files, which starts at 256 on macOS, and return it."""
    if sys.platform == "win32":
        return OPEN_FILES
    import resource

    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(OPEN_FILES, ceiling)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, ceiling))
    return allowed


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
    search_path = os.pathsep.join(filter(None, [str(settings.PACKAGE_DIR.parent), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": search_path}
    while not stopping.is_set():
        # The child ends once it can take this lock, which the system frees even if the server is killed.
        # A pipe would not do: on Windows, a thread that waits on stdin makes the import of NumPy hang.
        lock = Path(tempfile.gettempdir(), f"enrich-runner-{uuid.uuid4().hex}.lock")
        command = [sys.executable, "-P", "-m", "enrich_site", "worker", "--child", str(lock)]
        with FileLock(lock):
            child = subprocess.Popen([*command, "--queues", ",".join(lanes)], stdin=subprocess.DEVNULL, env=environment)
            while child.poll() is None and not stopping.wait(0.5):
                pass
        child.wait()
        lock.unlink(missing_ok=True)
        if not stopping.wait(1):
            logger.warning("The runner of %s stopped with status %s; starting it again", lanes, child.returncode)
