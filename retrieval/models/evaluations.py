from django.db import models
from django.urls import reverse

from retrieval.models.books import Book


class Evaluation(models.Model):
    """How well some methods and encoders find a book's own figures. `ranking.evaluation.evaluate` makes it."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="evaluations")
    bank = models.JSONField(help_text="The bank's signature")
    sections = models.PositiveIntegerField()
    subsections = models.PositiveIntegerField(help_text="Those with a gold picture")
    rows = models.JSONField(help_text="Per method and encoder: each metric as [mean, low, high]")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("ranking:evaluation", args=[self.book.slug, self.pk])
