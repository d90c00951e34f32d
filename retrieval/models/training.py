from django.conf import settings
from django.db import models
from django.urls import reverse

from enrich_site.models import Job
from retrieval.models.books import Book
from retrieval.models.images import Collection
from retrieval.models.vectors import Encoder


class Training(models.Model):
    """One fine-tuning of an encoder. `training.creating.create_training` keeps its two sets of books apart."""

    class Setting(models.TextChoices):
        """`training.recipes` says what each one does."""

        FROZEN = "frozen", "Frozen but for the last linear layers"
        FROZEN_ATTENTION = "frozen-attention", "Frozen but for the last linear and attention layers"
        CONCEPTS = "concepts", "Concepts"
        CONCATENATED_CONCEPTS = "concatenated-concepts", "Concatenated concepts"
        PHRASES = "phrases", "Phrases"
        CAPTIONS_FIRST = "pre-fine-tune", "Captions first"

    name = models.CharField(max_length=200)
    setting = models.CharField(max_length=30, choices=Setting)
    base = models.ForeignKey(Encoder, models.PROTECT, related_name="+")
    training_books = models.ManyToManyField(Book, related_name="+")
    test_books = models.ManyToManyField(Book, related_name="+")
    # These two outlive a deleted book, and hold what the base encoder had learned from too.
    seen = models.JSONField(default=list, help_text="The slug and digest of every book learned from")
    pictures = models.JSONField(default=list, help_text="The hash and group of every picture learned from")
    captioned = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="+")
    epochs = models.PositiveIntegerField()
    batch_size = models.PositiveIntegerField()
    learning_rate = models.FloatField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    curve = models.JSONField(default=list, help_text="[step, mean loss since the point before]")
    checkpoint = models.ForeignKey(Encoder, models.PROTECT, null=True, related_name="trainings")
    effect = models.JSONField(default=list, help_text="Each metric on the test books, before and after")

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training:detail", args=[self.pk])

    @property
    def state_path(self) -> str:
        """Where the weights and the optimiser wait in storage until the training has finished."""
        return f"training/{self.pk}.pt"
