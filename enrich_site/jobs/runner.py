"""The embedded runner: it reads the job table directly, so a laptop needs no broker."""

import logging
import time
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from enrich_site.jobs.execution import work
from enrich_site.models import Job, Tally
from enrich_site.uploads import delete_old_uploads

logger = logging.getLogger(__name__)

TIDY_EVERY_SECONDS = 3600
# Looking costs processor time that raters could have, so it is frequent only where a person waits for the answer.
LOOK_EVERY_SECONDS: dict[str, float] = {
    Job.Lane.ASK: 0.25,
    Job.Lane.DRAFT: 1,
    Job.Lane.DEFAULT: 0.5,
    Job.Lane.GPU: 1,
    Job.Lane.WEB: 2,
}


def drain(lane: str) -> None:
    """Run this lane's jobs until none is due. A database outage ends the round, not the worker."""
    # Asking the index for active jobs is much cheaper than asking for due ones, and mostly there are none.
    active = Job.objects.active().filter(lane=lane)
    try:
        while active.exists() and work(active):
            pass
    except DatabaseError as error:
        logger.warning("The %s lane cannot use the database: %s", lane, error)
        connection.close()
        time.sleep(1)


def serve_lane(lane: str) -> None:
    while True:
        drain(lane)
        time.sleep(LOOK_EVERY_SECONDS[lane])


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
