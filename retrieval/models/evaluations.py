from django.db import models
from django.urls import reverse

from retrieval.models.books import Book
from retrieval.models.wording import captions_in_words, collections_in_words


class EvaluationQuerySet(models.QuerySet["Evaluation"]):
    def of_book(self, slug: str) -> "EvaluationQuerySet":
        """Those of every revision of the book."""
        return self.filter(book__slug=slug).select_related("book")


class Evaluation(models.Model):
    """How well some methods and encoders find a book's own figures. `ranking.evaluation.evaluate` makes it."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="evaluations")
    bank = models.JSONField(help_text="The bank's signature")
    collections = models.JSONField(null=True, help_text="Sorted slugs, empty for all. None if not recorded")
    sample = models.PositiveIntegerField(null=True, help_text="How many sections were asked for; none for all")
    trained_on = models.PositiveIntegerField(default=0, help_text="Sections left out: an encoder was trained on them")
    sections = models.PositiveIntegerField()
    subsections = models.PositiveIntegerField(help_text="Those with a gold picture")
    rows = models.JSONField(help_text="Per method and encoder: each metric as [mean, low, high]")
    created = models.DateTimeField(auto_now_add=True)

    objects = EvaluationQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("ranking:evaluation", args=[self.book.slug, self.pk])

    @property
    def description(self) -> str:
        """The captions and collections that it used."""
        pictures = collections_in_words(self.collections)
        if self.collections:
            pictures += " and the book’s own"
        return f"{captions_in_words(self.bank['caption_set'])}; {pictures}"
