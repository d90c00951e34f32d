"""The embedded runner: it reads the job table directly, so a laptop needs no broker."""

import logging
import time
from datetime import timedelta
from functools import cache
from typing import Any

from django.contrib.sessions.models import Session
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from enrich_site.jobs.execution import work
from enrich_site.models import Job, Tally
from enrich_site.uploads import delete_old_uploads

logger = logging.getLogger(__name__)

TIDY_EVERY_SECONDS = 3600


@cache
def _due_query(lane: str) -> tuple[str, Any]:
    """Compiled once, which makes an idle runner's polling nearly free."""
    return Job.objects.due().filter(lane=lane).values("pk")[:1].query.sql_with_params()


def _any_due(lane: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(*_due_query(lane))
        return cursor.fetchone() is not None


def drain(lane: str) -> None:
    """Run this lane's jobs until none is due. A database outage ends the round, not the worker."""
    try:
        while _any_due(lane):
            work(Job.objects.filter(lane=lane))
    except DatabaseError as error:
        logger.warning("The %s lane cannot use the database: %s", lane, error)
        connection.close()
        time.sleep(1)


def serve_lane(lane: str) -> None:
    while True:
        drain(lane)
        time.sleep(0.1 if lane == Job.Lane.ASK else 0.3)


def tidy_regularly() -> None:
    while True:
        try:
            tidy()
        except Exception:
            logger.exception("Tidying up failed")
        connection.close()
        time.sleep(TIDY_EVERY_SECONDS)


def tidy() -> None:
    now = timezone.now()
    Tally.objects.filter(expires__lt=now).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Job.objects.filter(lane__in=Job.ASKED, created__lt=now - timedelta(hours=1)).delete()
    Job.objects.filter(parent__finished__lt=now - timedelta(days=1)).delete()
    if not Job.objects.active().exists():
        delete_old_uploads()
