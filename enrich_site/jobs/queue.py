"""Adding, cancelling, retrying and listing jobs."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from enrich_site.jobs.origin import current_form
from enrich_site.jobs.registry import chores
from enrich_site.models import Job, User
from enrich_site.models.jobs import JobQuerySet


def add(name: str, title: str, user: User | None, lane: str, arguments: dict[str, Any]) -> Job:
    """Queue the job with this name. Features call `JobType.enqueue`, which comes here."""
    # A job of nobody's is a side effect, and the form behind it may name a rater who is erased later.
    form = current_form() if user else {}
    job = Job.objects.create(function=name, title=title, user=user, lane=lane, arguments=arguments, form=form)
    _wake(lane)
    return job


def cancel(job: Job) -> None:
    """The worker notices at its next heartbeat, because the lease is no longer its own."""
    Job.objects.active().filter(Q(pk=job.pk) | Q(parent=job)).update(
        state=Job.State.CANCELLED, lease=None, finished=Now()
    )


def retry(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED]).update(
        state=Job.State.QUEUED, attempts=0, error="", stage="", done=0, total=0, seconds_left=None, finished=None
    )
    _wake(job.lane)


def jobs_of(user: User) -> JobQuerySet:
    jobs = Job.objects.filter(parent=None).exclude(lane__in=Job.ASKED).order_by("-pk")
    jobs = jobs.filter(~Q(function__in=list(chores())) | Q(state=Job.State.FAILED))
    return jobs if user.is_superuser else jobs.filter(user=user)


def _wake(lane: str) -> None:
    if settings.CELERY_BROKER_URL:
        from enrich_site.jobs.broker import wake

        transaction.on_commit(lambda: wake(lane))
