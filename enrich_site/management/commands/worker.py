import os
import signal
import threading
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from filelock import FileLock

from enrich_site.commands import EnrichCommand
from enrich_site.errors import InputError
from enrich_site.jobs.execution import release_own_jobs
from enrich_site.jobs.runner import serve_lane, tidy_regularly
from enrich_site.models import Job

LOW_PRIORITY = 10


class Command(EnrichCommand):
    help = "Run jobs: as a Celery worker if CELERY_BROKER_URL is set, otherwise straight from the job table."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default="default,gpu,web", help="any of default, gpu, web, ask and draft")
        parser.add_argument("--child", type=Path, help=SUPPRESS)  # the lock that its server holds

    def handle(self, *, queues: str, child: Path | None, **options: Any) -> None:
        lanes = [lane.strip() for lane in queues.split(",")]
        if unknown := set(lanes) - set(Job.Lane.values):
            raise InputError(f"No queue is called {unknown.pop()!r}. Choose from {', '.join(Job.Lane.values)}.")
        # Threads that spin while they wait for each other crawl as soon as another process wants a core.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        if set(lanes) <= set(Job.ASKED):
            for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
                os.environ.setdefault(name, str(max(1, (os.cpu_count() or 1) // 2)))
        if child and Job.Lane.ASK not in lanes and hasattr(os, "nice"):
            os.nice(LOW_PRIORITY)
        if Job.Lane.DEFAULT in lanes:
            _in_background(tidy_regularly)
        if settings.CELERY_BROKER_URL:
            from enrich_site.celery import app, sweep

            _in_background(sweep, lanes)
            # Solo: CUDA cannot start in a forked process, and one model per GPU is what fits.
            app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={','.join(lanes)}", *_ALONE])
            return

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        for lane in lanes:
            _in_background(serve_lane, lane)
        try:
            if child:
                _wait_for_server_to_end(child)
            else:
                threading.Event().wait()
        except KeyboardInterrupt:
            pass
        finally:
            release_own_jobs()
            os._exit(0)  # A thread in the middle of a model call cannot be asked to stop.


_ALONE = ("--without-gossip", "--without-mingle", "--without-heartbeat")


def _wait_for_server_to_end(lock: Path) -> None:
    with FileLock(lock).acquire(poll_interval=0.5):
        pass
    lock.unlink(missing_ok=True)


def _in_background(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()
