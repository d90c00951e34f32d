import os
import signal
import threading
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from filelock import FileLock

from enrich_site.commands import EnrichCommand
from enrich_site.errors import InputError
from enrich_site.jobs.execution import release_own_jobs
from enrich_site.jobs.registry import chores
from enrich_site.jobs.runner import serve_lane, tidy_regularly
from enrich_site.models import Job

LOW_PRIORITY = 10


class Command(EnrichCommand):
    help = "Run jobs: as a Celery worker if CELERY_BROKER_URL is set, otherwise straight from the job table."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default="default,gpu,web", help="any of default, gpu, web, ask and draft")
        parser.add_argument("--child", type=Path, help=SUPPRESS)  # the lock that its server holds

    def handle(self, *, queues: str, child: Path | None, **options: Any) -> None:
        lanes = _lanes_named(queues)
        _share_the_processor(lanes, beside_server=child is not None)
        if Job.Lane.DEFAULT in lanes:
            threading.Thread(target=tidy_regularly, daemon=True).start()
            for queue_if_needed in chores().values():
                queue_if_needed()
        if settings.CELERY_BROKER_URL:
            from enrich_site.jobs import celery_worker

            celery_worker.serve(lanes)
        else:
            _serve_from_table(lanes, server_lock=child)


def _lanes_named(queues: str) -> list[str]:
    lanes = [lane.strip() for lane in queues.split(",")]
    for lane in lanes:
        if lane not in Job.Lane.values:
            raise InputError(f"No queue is called {lane!r}. Choose from {', '.join(Job.Lane.values)}.")
    return lanes


def _share_the_processor(lanes: list[str], beside_server: bool) -> None:
    # Threads that spin while they wait for each other crawl as soon as another process wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if set(lanes) <= set(Job.ASKED):
        cores = os.cpu_count() or 1
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, str(max(1, cores // 2)))
    if beside_server and Job.Lane.ASK not in lanes and hasattr(os, "nice"):
        os.nice(LOW_PRIORITY)


def _serve_from_table(lanes: list[str], server_lock: Path | None) -> None:
    """Run a thread for each lane, until the process is stopped or its server ends."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for lane in lanes:
        threading.Thread(target=serve_lane, args=[lane], daemon=True).start()
    try:
        if server_lock:
            _wait_for_server_to_end(server_lock)
        else:
            threading.Event().wait()
    except KeyboardInterrupt:
        pass
    finally:
        release_own_jobs()
        os._exit(0)  # A thread in the middle of a model call cannot be asked to stop.


def _wait_for_server_to_end(lock: Path) -> None:
    with FileLock(lock).acquire(poll_interval=0.5):
        pass
    lock.unlink(missing_ok=True)
