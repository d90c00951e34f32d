"""A run: the pictures that one system placed in some sections of a book."""

from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from assignment.models.systems import MAX_LABEL, System
from retrieval.books.parts import part_name


class Run(models.Model):
    """Never changed once `assignment.runs.store.store_runs` has written it."""

    book = models.ForeignKey("retrieval.Book", models.CASCADE, related_name="runs")
    sections = models.ManyToManyField("retrieval.Section", related_name="runs")
    system = models.ForeignKey(System, models.PROTECT, related_name="runs")
    label = models.CharField(max_length=MAX_LABEL, help_text="The system's name in pages and results.")
    parameters = models.JSONField(default=dict)
    signature = models.TextField(help_text="For people to read. `system` says what it is a run of.")
    digest = models.CharField(max_length=64, help_text="Of the label, signature and placements.")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-id",)
        constraints = (models.UniqueConstraint(fields=("book", "digest"), name="run_stored_once"),)

    def __str__(self) -> str:
        return f"{self.label} (run {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.pk])

    @property
    def part(self) -> str:
        """Its chapters in words; empty for a whole book. A list prefetches `sections` and `book__sections`."""
        return part_name(self.book, self.sections.all())


class AfterParagraph(models.Model):
    """For a model whose `paragraph` is the one that its picture follows."""

    paragraph: Any

    class Meta:
        abstract = True

    @property
    def place(self) -> int:
        """How many paragraphs stand before the picture."""
        return self.paragraph.position + 1 if self.paragraph else 0


class Placement(AfterParagraph):
    run = models.ForeignKey(Run, models.CASCADE, related_name="placements")
    subsection = models.ForeignKey("retrieval.Subsection", models.CASCADE, related_name="+")
    paragraph = models.ForeignKey(
        "retrieval.Paragraph",
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="The paragraph that the picture follows; none if it opens the subsection.",
    )
    image = models.ForeignKey("retrieval.Image", models.PROTECT, related_name="placements")
    name = models.TextField(help_text="The name under which the picture was imported.")
    position = models.PositiveIntegerField(help_text="From 1, in the subsection's reading order.")
    score = models.FloatField(null=True)
    concepts = models.JSONField(null=True, help_text="Those it covers; none if it was not scored.")

    class Meta:
        ordering = ("id",)  # stored in reading order
        constraints = (
            models.UniqueConstraint(fields=("run", "subsection", "position"), name="one_picture_per_position"),
        )

    def __str__(self) -> str:
        return self.name
