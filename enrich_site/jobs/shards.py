import time
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from enrich_site.errors import InputError
from enrich_site.jobs.execution import JobProgress, work
from enrich_site.jobs.registry import function_named
from enrich_site.models import Job
from enrich_site.progress import Part, Progress


def fan_out(progress: Progress, function: str, shards: Sequence[dict[str, Any]], label: str) -> None:
    """Call `function(progress, **shard)` for every shard, and return when all are done.

    In a job under Celery, every worker on the `gpu` queue takes a share. Elsewhere they run here, in order.
    """
    whole = progress
    while isinstance(whole, Part):
        whole = whole.whole
    if not (settings.CELERY_BROKER_URL and isinstance(whole, JobProgress) and len(shards) > 1):
        for shard in progress.track(shards, label):
            run = function_named(function) if function.count(".") == 1 else import_string(function)
            run(Part(progress), **shard)
        return

    from enrich_site.jobs.broker import wake

    parent = whole.job
    own = Job.objects.filter(parent=parent)
    own.delete()  # Left by an earlier try, whose finished work the caller has already counted.
    progress.start(label, len(shards))
    Job.objects.bulk_create(
        Job(parent=parent, title=label, function=function, arguments=shard, lane=Job.Lane.GPU) for shard in shards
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
