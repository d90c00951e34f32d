"""Splitting one job's work into shards, which several workers can take."""

import time
from collections.abc import Sequence
from typing import Any

from django.conf import settings

from enrich_site.errors import InputError
from enrich_site.jobs.execution import JobProgress, work
from enrich_site.jobs.registry import function_named
from enrich_site.models import Job
from enrich_site.progress import Part, Progress


def fan_out(progress: Progress, name: str, shards: Sequence[dict[str, Any]], label: str) -> None:
    """Run the job with this name once for each shard's arguments, and return when all are done.

    In a job under Celery, every worker on the `gpu` queue takes a share. Elsewhere they run here, in order.
    """
    parent = _job_behind(progress)
    if settings.CELERY_BROKER_URL and parent and len(shards) > 1:
        _share_with_workers(progress, parent, name, shards, label)
        return
    function = function_named(name)
    for shard in progress.track(shards, label):
        function(Part(progress), **shard)


def _job_behind(progress: Progress) -> Job | None:
    while isinstance(progress, Part):
        progress = progress.whole
    return progress.job if isinstance(progress, JobProgress) else None


def _share_with_workers(
    progress: Progress, parent: Job, name: str, shards: Sequence[dict[str, Any]], label: str
) -> None:
    from enrich_site.jobs.broker import wake

    own = Job.objects.filter(parent=parent)
    own.delete()  # Left by an earlier try, whose finished work the caller has already counted.
    progress.start(label, len(shards))
    Job.objects.bulk_create(
        Job(parent=parent, title=label, function=name, arguments=shard, lane=Job.Lane.GPU) for shard in shards
    )
    wake(Job.Lane.GPU)
    while progress.done < len(shards):
        # The parent takes shards too: on a single worker, waiting would never end.
        if not work(own):
            time.sleep(0.2)
        failed = own.filter(state=Job.State.FAILED).first()
        if failed:
            own.delete()
            raise InputError(failed.error)
        progress.advance(own.filter(state=Job.State.DONE).count() - progress.done)
