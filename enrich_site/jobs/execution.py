"""Claiming and running one job. The embedded runner and Celery workers both come here."""

import logging
import os
import socket
import threading
import time
import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import F
from django.db.models.functions import Now

from enrich_site.failures import UNAVAILABLE, Failure, explain
from enrich_site.jobs.registry import chores, function_named
from enrich_site.models.jobs import Job, JobQuerySet
from enrich_site.progress import Cancelled, Progress

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
HEARTBEAT_SECONDS = 0.5


def work(jobs: JobQuerySet) -> bool:
    """Run the oldest due job among these. Return whether there was one."""
    job = _claim(jobs)
    if job is not None:
        _run(job)
    return job is not None


def release_own_jobs() -> None:
    """On an orderly stop, put this process's jobs back without counting the attempt against them."""
    Job.objects.filter(state=Job.State.RUNNING, worker=_worker_name()).update(
        state=Job.State.QUEUED, lease=None, attempts=F("attempts") - 1
    )


class JobProgress(Progress):
    """A thread copies the progress to the job's row and renews the lease, however long one step takes."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self.lease_lost = False
        self.committed = False
        self.ended = threading.Event()

    def changed(self) -> None:
        if self.lease_lost:
            raise Cancelled

    def commit(self) -> None:
        # The update locks the row until the caller's transaction ends, so a Cancel comes wholly before or after.
        if not _held(self.job).update(lease_until=_lease_end()):
            raise Cancelled
        self.committed = True

    def beat(self) -> None:
        """Write each change of progress, and renew the lease in good time, until the job ends."""
        written = None
        written_at = time.monotonic()
        while not self.lease_lost and not self.ended.wait(HEARTBEAT_SECONDS):
            current = {"stage": self.label, "done": self.done, "total": self.total}
            lease_is_fresh = time.monotonic() - written_at < settings.JOB_LEASE_SECONDS / 6
            if current == written and lease_is_fresh:
                continue
            try:
                renewed = _held(self.job).update(lease_until=_lease_end(), seconds_left=self.seconds_left, **current)
            except DatabaseError as error:
                logger.warning("Job %s missed a heartbeat: %s", self.job.pk, error)
                connection.close()
                continue
            self.lease_lost = not renewed
            written = current
            written_at = time.monotonic()
        connection.close()


def _claim(jobs: JobQuerySet) -> Job | None:
    """Take the lease of the oldest due job among these."""
    while job := jobs.due().order_by("pk").first():
        # Conditional updates: of several workers that saw this row, exactly one changes it.
        unclaimed = Job.objects.due().filter(pk=job.pk, attempts=job.attempts)
        if job.attempts >= MAX_ATTEMPTS:
            cause = job.error or "Its worker died each time, most often a sign of too little memory."
            error = f"Stopped after {job.attempts} tries. {cause}"
            unclaimed.update(state=Job.State.FAILED, lease=None, finished=Now(), error=error)
            logger.error("Job %s (%s): %s", job.pk, job.title, error)
            continue
        job.lease = uuid.uuid4()
        job.attempts += 1
        claimed = unclaimed.update(
            state=Job.State.RUNNING,
            lease=job.lease,
            lease_until=_lease_end(),
            attempts=job.attempts,
            worker=_worker_name(),
        )
        if claimed:
            return job
    return None


def _run(job: Job) -> None:
    progress = JobProgress(job)
    threading.Thread(target=progress.beat, daemon=True).start()
    started = time.monotonic()
    is_routine = job.lane in Job.ASKED or job.function in chores()
    level = logging.DEBUG if is_routine else logging.INFO
    logger.log(level, "Job %s (%s) started, try %s", job.pk, job.title, job.attempts)
    try:
        outcome = _outcome(job, progress)
    finally:
        progress.ended.set()
    if progress.committed and outcome.get("state") == Job.State.DONE:
        Job.objects.filter(pk=job.pk).update(**outcome)  # The work is stored, so a Cancel came too late.
    else:
        _held(job).update(**outcome)
    state = outcome.get("state", "will be tried again")
    logger.log(level, "Job %s %s after %.1f s", job.pk, state, time.monotonic() - started)


def _outcome(job: Job, progress: JobProgress) -> dict[str, Any]:
    """Call the job's function, and return the fields to write to its row."""
    try:
        function = function_named(job.function)
        result = function(progress, **job.arguments)
    except Cancelled:
        return _ended(Job.State.CANCELLED)
    except Exception as error:
        return _failed(job, error)
    return _ended(Job.State.DONE, result=result, error="")


def _failed(job: Job, error: Exception) -> dict[str, Any]:
    failure = explain(error)
    if failure is None:
        logger.exception("Job %s (%s) crashed", job.pk, job.title)
        failure = Failure(500, f"Unexpected {type(error).__name__}: {error}")
    message = failure.message_with_cause.replace("\0", "")
    if failure.status == UNAVAILABLE:
        # The lease runs out, which gives the service time to come back.
        connection.close()
        return {"error": message}
    return _ended(Job.State.FAILED, error=message)


def _ended(state: str, **fields: Any) -> dict[str, Any]:
    return {"state": state, "lease": None, "finished": Now(), "seconds_left": None, **fields}


def _held(job: Job) -> JobQuerySet:
    return Job.objects.filter(pk=job.pk, lease=job.lease)


def _lease_end() -> Any:
    # The database's clock, because workers' clocks may differ.
    return Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def _worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
