"""Celery wakes workers; the job table says what to do. So a lost or repeated message does no harm."""

import logging
import os
import time
from collections.abc import Sequence

from celery import Celery
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from kombu.exceptions import OperationalError as BrokerError

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "enrich_site.settings")
app = Celery("enrich")
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 10},
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)


@app.task(name="enrich.drain")
def drain_lane(lane: str) -> None:
    from enrich_site.jobs.runner import drain

    drain(lane)


def wake(lane: str) -> None:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            drain_lane.apply_async([str(lane)], queue=str(lane), connection=broker, retry=False, expires=60)
    except BrokerError as error:
        logger.warning("The broker is not answering; the job starts when it is back: %s", error)


def sweep(lanes: Sequence[str]) -> None:
    """Announce due jobs again, which covers a restarted broker, a killed worker and idle workers alike."""
    from enrich_site.models import Job

    while True:
        try:
            for lane in Job.objects.due().filter(lane__in=lanes).values_list("lane", flat=True).distinct():
                wake(lane)
        except DatabaseError as error:
            logger.warning("Cannot look for due jobs: %s", error)
        connection.close()
        time.sleep(SWEEP_SECONDS)
