from django.conf import settings
from django.db import models

from retrieval.models.images import Collection, Entry, Image


class GatherStep(models.Model):
    """One thing to look up for a gathering from the web. These rows are why the job can resume."""

    class Kind(models.IntegerChoices):
        CONCEPT = 1
        ARTICLE = 2
        FILE = 3

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    gathering = models.CharField(max_length=16, help_text="A hash of what was asked for.")
    kind = models.PositiveSmallIntegerField(choices=Kind)
    title = models.CharField(max_length=300)
    caption = models.TextField(blank=True)
    alt = models.TextField(blank=True)
    done = models.BooleanField(default=False)
    problem = models.TextField(blank=True)
    unreachable = models.BooleanField(default=False, help_text="Its problem may pass, so it gets a second round.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gathering", "kind", "title"], name="step_once")]
        indexes = [models.Index(fields=["gathering", "kind", "id"], condition=models.Q(done=False), name="open_steps")]

    def __str__(self) -> str:
        return self.title


class Turn(models.Model):
    """A place under an outside service's rate limit, held by one request. See `retrieval.wikimedia.pacing`."""

    limit = models.CharField(max_length=40)
    place = models.PositiveSmallIntegerField(null=True, help_text="With none, it is a pause, which holds all places.")
    until = models.FloatField(help_text="Seconds since 1970.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["limit", "place"], name="one_request_a_place")]

    def __str__(self) -> str:
        return self.limit


class WebContact(models.Model):
    """The address by which Wikimedia can reach this site. There is one at most. See `retrieval.wikimedia.contact`."""

    address = models.CharField(max_length=200)
    told = models.TextField(help_text="What the person was told about which words go where.")
    given_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    given = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.address


class WebPicture(models.Model):
    """Marks an entry that holds a thumbnail from the web. See `retrieval.picture_sources.full_sizes`."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="+")
    reference = models.TextField(help_text="By which its source finds it again.")
    full_width = models.PositiveIntegerField(help_text="In pixels, as its source promises; 0 if that does not say.")
    full_size = models.ForeignKey(Image, models.SET_NULL, null=True, related_name="+", help_text="Once it is here.")
    restriction = models.TextField(blank=True, help_text="Why it is never suggested, although a person took it.")

    def __str__(self) -> str:
        return self.reference
