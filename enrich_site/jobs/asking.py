"""A job that a person waits for: the request queues it, and looks at its row until the answer is there."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings

from enrich_site.errors import BusyError, InputError
from enrich_site.jobs import queue
from enrich_site.jobs.execution import work
from enrich_site.models import Job
from enrich_site.serving.threads import step_aside

TIMEOUT_SECONDS = 120
UNHEARD_SECONDS = 20
MAX_ASKERS = 100
STILL_BUSY = "The model is still loading or busy. Try again in a moment."

_askers = threading.Semaphore(MAX_ASKERS)
# Only those whose turn it is hold a database connection.
_turns: dict[str, threading.Semaphore] = {lane: threading.Semaphore(4) for lane in Job.ASKED}


def ask(name: str, lane: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Run the job where its model is warm, and return its stored result.

    In the server, the wait takes no web thread. Call it outside any transaction.
    """
    deadline = time.monotonic() + TIMEOUT_SECONDS
    with _holding(_askers, seconds=0):
        step_aside()
        with _holding(_turns[lane], seconds=TIMEOUT_SECONDS):
            job = queue.add(name, name, None, lane, arguments)
            try:
                return _wait_for_result(job, deadline)
            finally:
                # A running one stays until `tidy`, to show the next asker that the worker is busy, not gone.
                Job.objects.filter(pk=job.pk).exclude(state=Job.State.RUNNING).delete()


@contextmanager
def _holding(semaphore: threading.Semaphore, seconds: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=seconds):
        raise BusyError(STILL_BUSY)
    try:
        yield
    finally:
        semaphore.release()


def _wait_for_result(job: Job, deadline: float) -> dict[str, Any]:
    asked = Job.objects.filter(pk=job.pk)
    running = Job.objects.filter(lane=job.lane, state=Job.State.RUNNING)
    started = time.monotonic()
    while time.monotonic() < deadline:
        waited = time.monotonic() - started
        if settings.ASK_IN_PLACE:
            work(asked)
        state, result, error = asked.values_list("state", "result", "error").get()
        if state == Job.State.DONE:
            return result or {}
        if state == Job.State.FAILED:
            raise InputError(error)
        if waited > UNHEARD_SECONDS and not running.exists():
            raise InputError(f"No worker is answering on the {job.lane} queue. Ask the operator to start one.")
        time.sleep(min(0.01 + waited / 20, 0.25))
    raise BusyError(STILL_BUSY)
