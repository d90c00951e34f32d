from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse

from enrich_site.progress import describe_progress


class JobQuerySet(models.QuerySet["Job"]):
    def due(self) -> "JobQuerySet":
        """Jobs that wait, and jobs whose worker has gone silent."""
        return self.filter(models.Q(state=Job.State.QUEUED) | models.Q(state=Job.State.RUNNING, lease_until__lt=Now()))

    def active(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    """The record of background work. A broker only wakes workers: whoever holds `lease` may write here."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Lane(models.TextChoices):
        DEFAULT = "default"
        GPU = "gpu"
        WEB = "web"  # Downloads, which mostly wait, and would hold up other work for hours.
        ASK = "ask"
        DRAFT = "draft"  # Asked for too, but a model writes for seconds, which would hold up searches.

    ASKED = (Lane.ASK, Lane.DRAFT)  # A request waits for these, and they have no page.

    title = models.TextField()
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    lane = models.CharField(max_length=10, choices=Lane, default=Lane.DEFAULT)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="jobs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="shards")
    form = models.JSONField(default=dict, help_text="The form that started it, as `jobs.origin` describes.")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    worker = models.CharField(max_length=200, blank=True)

    stage = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    seconds_left = models.FloatField(null=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = (models.Index(fields=["state", "lane"]),)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def progress_in_words(self) -> str:
        if self.state == self.State.QUEUED:
            return "Waiting for its turn"
        return describe_progress(self.stage or "Starting", self.done, self.total, self.seconds_left)
