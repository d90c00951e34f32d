"""Which sentence goes with which picture, as people said, and what was worked out from that."""

from typing import cast

from django.conf import settings
from django.db import models
from django.urls import reverse

from retrieval.models.books import Book
from retrieval.models.images import Image


class GroundTruth(models.Model):
    """The matches of one campaign or CSV file. Only `save_truth` writes it."""

    key = models.CharField(max_length=200, unique=True)
    name = models.TextField()
    readers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="ground_truths")
    updated = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("alignment:truth", args=[self.pk])


class Match(models.Model):
    """The verdict on one sentence and one picture that was shown with it, if any was. It needs no book."""

    truth = models.ForeignKey(GroundTruth, models.CASCADE, related_name="matches")
    article = models.TextField()
    paragraph = models.PositiveIntegerField(help_text="Orders the paragraphs of the article")
    position = models.PositiveIntegerField(help_text="Of the sentence in its paragraph")
    text = models.TextField()
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="matches")
    caption = models.TextField(blank=True)
    matched = models.BooleanField()

    class Meta:
        verbose_name_plural = "matches"

    def __str__(self) -> str:
        return self.text[:60]


class Analysis(models.Model):
    """A job's result for a book or for a ground truth."""

    class Kind(models.TextChoices):
        EVALUATION = "evaluation"
        LANGUAGE = "language"
        GUESSES = "guesses"

    kind = models.CharField(max_length=10, choices=Kind)
    book = models.ForeignKey(Book, models.CASCADE, null=True, related_name="analyses")
    truth = models.ForeignKey(GroundTruth, models.CASCADE, null=True, related_name="analyses")
    parameters = models.JSONField()
    result = models.JSONField()
    created = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "analyses"
        constraints = (
            models.CheckConstraint(
                condition=models.Q(book=None) ^ models.Q(truth=None), name="analysis_of_a_book_or_a_truth"
            ),
        )

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.source}"

    def get_absolute_url(self) -> str:
        return reverse("alignment:analysis", args=[self.pk])

    @property
    def source(self) -> Book | GroundTruth:
        return self.book or cast(GroundTruth, self.truth)
