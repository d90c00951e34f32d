"""The worker of a site that has a broker."""

import logging
import threading
import time
from collections.abc import Sequence

from django.db import Error as DatabaseError
from django.db import connection

from enrich_site.jobs.broker import DRAIN_TASK, app, wake
from enrich_site.jobs.runner import drain
from enrich_site.models import Job

logger = logging.getLogger(__name__)

ANNOUNCE_EVERY_SECONDS = 2


def serve(lanes: Sequence[str]) -> None:
    """Run the jobs of these lanes until the process is stopped."""
    app.task(drain, name=DRAIN_TASK)
    threading.Thread(target=_announce_due_jobs, args=[lanes], daemon=True).start()
    app.worker_main(
        [
            "--quiet",
            "worker",
            "--pool=solo",  # CUDA cannot start in a forked process, and one model per GPU is what fits.
            f"--queues={','.join(lanes)}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


def _announce_due_jobs(lanes: Sequence[str]) -> None:
    """Again and again, which covers a restarted broker, a killed worker and idle workers alike."""
    while True:
        due = Job.objects.due().filter(lane__in=lanes)
        try:
            for lane in due.values_list("lane", flat=True).distinct():
                wake(lane)
        except DatabaseError as error:
            logger.warning("Cannot look for due jobs: %s", error)
        connection.close()
        time.sleep(ANNOUNCE_EVERY_SECONDS)
