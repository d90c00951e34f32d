"""Reading in the background: a chain of short jobs, each of which gives way as soon as another job waits."""

import secrets
import time

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from enrich_site.jobs import queue, registry
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job
from enrich_site.progress import Progress
from retrieval.models.images import Image
from retrieval.picture_text.reading import lines_in
from retrieval.picture_text.store import save_lines
from retrieval.picture_text.unread import count_unread, unread_pictures, without_caption

PICTURES_PER_SLICE = 300
SECONDS_PER_SLICE = 30


@job("picture_text.read")
def read_slice(progress: Progress) -> Result:
    """Read some unread pictures, and queue the next slice if any are left."""
    read_slice.jobs().filter(finished__isnull=False).delete()
    others = Job.objects.due().filter(lane=read_slice.lane).exclude(function=read_slice.name)
    deadline = time.monotonic() + SECONDS_PER_SLICE
    for image in progress.track(_next_pictures(), "Reading the text in pictures"):
        if others.exists():
            break
        save_lines({image.pk: lines_in(image)})
        if time.monotonic() > deadline:
            break
    with transaction.atomic():
        progress.commit()
        queue_reading()
    return Result()


def queue_reading() -> None:
    """Have the unread pictures read, unless a slice waits already."""
    if not settings.READ_PICTURE_TEXT:
        return
    # One that runs does not count: it may have seen its last picture.
    if read_slice.jobs().filter(state=Job.State.QUEUED).exists():
        return
    if count_unread():
        read_slice.enqueue("Read the text in pictures", None)


def stop_reading() -> None:
    """Stop until more pictures arrive, a worker starts or `queue_reading` is called."""
    with transaction.atomic():
        for active in read_slice.jobs().active():
            queue.cancel(active)


def is_reading() -> bool:
    return read_slice.jobs().active().exists()


def _next_pictures() -> list[Image]:
    if not settings.READ_PICTURE_TEXT:
        return []
    return _some_of(without_caption(unread_pictures())) or _some_of(unread_pictures())


def _some_of(pictures: QuerySet[Image]) -> list[Image]:
    """Starts at a random hash, so that two workers seldom take the same pictures."""
    start = secrets.token_hex(32)
    chosen = list(pictures.filter(pk__gte=start)[:PICTURES_PER_SLICE])
    chosen += pictures.filter(pk__lt=start)[: PICTURES_PER_SLICE - len(chosen)]
    return chosen


registry.register_chore(read_slice.name, queue_reading)
