"""Celery wakes workers; the job table says what to do. So a lost or repeated message does no harm."""

import logging
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

DRAIN_TASK = "enrich.drain"


@cache
def celery_app() -> "Celery":
    from celery import Celery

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
    return app


def wake(lane: str) -> None:
    """Tell one worker on this lane that a job is due."""
    from kombu.exceptions import OperationalError as BrokerError

    app = celery_app()
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            app.send_task(DRAIN_TASK, [str(lane)], queue=str(lane), connection=broker, retry=False, expires=60)
    except BrokerError as error:
        logger.warning("The broker is not answering; the job starts when it is back: %s", error)
