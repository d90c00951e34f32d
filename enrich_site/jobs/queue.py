"""Handing work to the job runner. A job function is `f(progress, **arguments)` and is safe to repeat."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from enrich_site.errors import BusyError, InputError
from enrich_site.jobs.execution import work
from enrich_site.jobs.origin import current_form
from enrich_site.jobs.shards import fan_out
from enrich_site.models import Job, User
from enrich_site.models.jobs import JobQuerySet
from enrich_site.serving.threads import step_aside

__all__ = ["ask", "cancel", "enqueue", "fan_out", "jobs_of", "retry"]

ASK_TIMEOUT_SECONDS = 120
ASK_UNHEARD_SECONDS = 20
MAX_ASKERS = 100
STILL_BUSY = "The model is still loading or busy. Try again in a moment."

_askers = threading.Semaphore(MAX_ASKERS)
# Only those whose turn it is hold a database connection.
_turns: dict[str, threading.Semaphore] = {lane: threading.Semaphore(4) for lane in Job.ASKED}


def enqueue(function: str, title: str, /, *, user: User | None = None, lane: str = "default", **arguments: Any) -> Job:
    """Queue the function with this dotted name. Its result's `message`, `url` and `notes` are shown."""
    return add(function, title, user, lane, arguments)


def add(name: str, title: str, user: User | None, lane: str, arguments: dict[str, Any]) -> Job:
    """Queue the job with this name. Features call `JobType.enqueue`, which comes here."""
    # A job of nobody's is a side effect, and the form behind it may name a rater who is erased later.
    form = current_form() if user else {}
    job = Job.objects.create(function=name, title=title, user=user, lane=lane, arguments=arguments, form=form)
    _wake(lane)
    return job


def ask(function: str, /, *, lane: str = Job.Lane.ASK, **arguments: Any) -> Any:
    """Call `function(**arguments)` where the model is warm, and wait for its JSON result.

    In the server, the wait takes no web thread. Call it outside any transaction.
    """
    deadline = time.monotonic() + ASK_TIMEOUT_SECONDS
    with _holding(_askers, seconds=0):
        step_aside()
        with _holding(_turns[lane], seconds=ASK_TIMEOUT_SECONDS):
            return _answer(function, lane, arguments, deadline)


@contextmanager
def _holding(semaphore: threading.Semaphore, seconds: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=seconds):
        raise BusyError(STILL_BUSY)
    try:
        yield
    finally:
        semaphore.release()


def _answer(function: str, lane: str, arguments: dict[str, Any], deadline: float) -> Any:
    job = add(function, function, None, lane, arguments)
    asked = Job.objects.filter(pk=job.pk)
    started = time.monotonic()
    try:
        while time.monotonic() < deadline:
            waited = time.monotonic() - started
            if settings.ASK_IN_PLACE:
                work(asked)
            state, result, error = asked.values_list("state", "result", "error").get()
            if state == Job.State.DONE:
                return result
            if state == Job.State.FAILED:
                raise InputError(error)
            if waited > ASK_UNHEARD_SECONDS and not Job.objects.filter(lane=lane, state=Job.State.RUNNING).exists():
                raise InputError(f"No worker is answering on the {lane} queue. Ask the operator to start one.")
            time.sleep(min(0.01 + waited / 20, 0.25))
        raise BusyError(STILL_BUSY)
    finally:
        # A running one stays until `tidy`, to show the next asker that the worker is busy, not gone.
        asked.exclude(state=Job.State.RUNNING).delete()


def cancel(job: Job) -> None:
    """The worker notices at its next heartbeat, because the lease is no longer its own."""
    Job.objects.active().filter(Q(pk=job.pk) | Q(parent=job)).update(
        state=Job.State.CANCELLED, lease=None, finished=Now()
    )


def retry(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED]).update(
        state=Job.State.QUEUED, attempts=0, error="", stage="", done=0, total=0, seconds_left=None, finished=None
    )
    _wake(job.lane)


def jobs_of(user: User) -> JobQuerySet:
    jobs = Job.objects.filter(parent=None).exclude(lane__in=Job.ASKED).order_by("-pk")
    return jobs if user.is_superuser else jobs.filter(user=user)


def _wake(lane: str) -> None:
    if settings.CELERY_BROKER_URL:
        from enrich_site.jobs.broker import wake

        transaction.on_commit(lambda: wake(lane))
