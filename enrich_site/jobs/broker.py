"""Celery wakes workers; the job table says what to do. So a lost or repeated message does no harm.

Import this module late, and only if there is a broker: Celery is large.
"""

import logging

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError as BrokerError

logger = logging.getLogger(__name__)

DRAIN_TASK = "enrich.drain"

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


def wake(lane: str) -> None:
    """Tell one worker on this lane that a job is due."""
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            app.send_task(DRAIN_TASK, [str(lane)], queue=str(lane), connection=broker, retry=False, expires=60)
    except BrokerError as error:
        logger.warning("The broker is not answering; the job starts when it is back: %s", error)
