"""People's ratings of pictures at their places, and the rankers and aligners that were refitted to people."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from enrich_site.errors import InputError
from enrich_site.models import Job, User
from retrieval.models.alignment import GroundTruth
from retrieval.models.images import Image

LONGEST_NAME = 40
FEWEST_SECTIONS = 10  # With fewer, an interval across sections means little.


def mark_of(*texts: str) -> str:
    """A short digest, by which a refit recognises what it has learned from without keeping it."""
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


class RatingSet(models.Model):
    """What a closed rating campaign's counted raters said. Only `refitting.ratings.save_ratings` writes it."""

    key = models.CharField(max_length=200, unique=True)
    name = models.TextField()
    readers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="rating_sets")
    updated = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name


class RatedPicture(models.Model):
    """The raters' mean verdict on one picture in one subsection, whichever systems put it there."""

    rating_set = models.ForeignKey(RatingSet, models.CASCADE, related_name="pictures")
    book = models.TextField(help_text="Its slug")
    text = models.CharField(max_length=16, help_text="The mark of the subsection as raters saw it")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    fit = models.FloatField(help_text="From 0, irrelevant and useless to all, to 1")

    def __str__(self) -> str:
        return f"{self.image_id}: {self.fit:.2f}"


class RefitQuerySet(models.QuerySet["Refit"]):
    def offered(self, kind: str) -> "RefitQuerySet":
        """Those that did better on held-out sections. No other has weights."""
        return self.filter(kind=kind, weights__isnull=False).order_by("name")

    def shown_to(self, user: User) -> "RefitQuerySet":
        """Those on offer, the user's own, and those of the user's campaigns."""
        of_campaigns = Q(ratings__in=user.rating_sets.all()) | Q(truth__in=user.ground_truths.all())
        shown = self.filter(Q(weights__isnull=False) | Q(created_by=user) | of_campaigns)
        return shown.select_related("job", "created_by").defer("seen")

    def named(self, kind: str, name: str) -> "Refit":
        """Refuses a name that is not on offer."""
        refit = self.offered(kind).filter(name=name).first()
        if refit is None:
            known = ", ".join(self.offered(kind).values_list("name", flat=True)[:40]) or "none"
            raise InputError(f"There is no refitted {kind} “{name}”. On offer: {known}.")
        return refit


class Refit(models.Model):
    """The ranker's or the aligner's weights, fitted again to people's judgements."""

    class Kind(models.TextChoices):
        RANKER = "ranker"
        ALIGNER = "aligner"

    name = models.SlugField(max_length=LONGEST_NAME, unique=True)
    kind = models.CharField(max_length=7, choices=Kind)
    ratings = models.ForeignKey(RatingSet, models.SET_NULL, null=True, related_name="refits")
    truth = models.ForeignKey(GroundTruth, models.SET_NULL, null=True, related_name="refits")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    effect = models.JSONField(null=True, help_text="A `refitting.held_out.Effect`; none until it is measured")
    weights = models.JSONField(null=True, help_text="None unless it gained on held-out sections")
    seen = models.JSONField(default=list, help_text="The marks of what it learned from")

    objects = RefitQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("refitting:detail", args=[self.pk])

    @property
    def source(self) -> RatingSet | GroundTruth | None:
        """None once the campaign has been reopened or deleted."""
        return self.ratings or self.truth

    @property
    def is_offered(self) -> bool:
        return self.weights is not None

    @property
    def label(self) -> str:
        """For a list of choices. An offered refit is shown with its gain."""
        assert self.effect is not None
        return f"{self.name} ({self.effect['gain']:+.1f} points on held-out sections)"

    @property
    def digest(self) -> str:
        """Tells it from an earlier refit of the same name."""
        return mark_of(json.dumps(self.weights, sort_keys=True))

    @property
    def verdict(self) -> str:
        """Whether it is better than the built-in one, in plain words. Empty until it is measured."""
        if self.effect is None:
            return ""
        sections = self.effect["sections"]
        if sections < FEWEST_SECTIONS:
            return (
                f"Too few sections to tell: a refit takes {FEWEST_SECTIONS} with usable answers, "
                f"and there {'is' if sections == 1 else 'are'} {sections}. Nothing is offered."
            )
        change = "{gain:+.1f} points (95% interval {low:+.1f} to {high:+.1f})".format_map(self.effect)
        measured = f"{change} on {sections} held-out sections"
        if self.is_offered:
            return f"Better than the built-in {self.kind}: {measured}."
        return f"No gain shown over the built-in {self.kind}: {measured}. Nothing is offered."

    def has_learned(self, marks: Iterable[str]) -> bool:
        """Whether any of these marks stands for something that it learned from."""
        return not self._seen.isdisjoint(marks)

    @cached_property
    def _seen(self) -> frozenset[str]:
        return frozenset(self.seen)
