"""Stored books. Only `retrieval.books.store` writes them; an editor may correct concepts."""

from django.db import models
from django.urls import reverse

from retrieval.models.images import Collection, Entry
from retrieval.text.references import blind


class Book(models.Model):
    """One immutable revision. `revision` stays empty until every row of it is written."""

    slug = models.SlugField(max_length=80)
    revision = models.PositiveIntegerField(null=True)
    current = models.BooleanField(default=False)
    title = models.TextField()
    subject = models.TextField(blank=True)
    authors = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    source_url = models.TextField(blank=True, help_text="Where the book is published, for its credit")
    language = models.TextField(default="en")
    # All revisions share it, so leaving out a book's own captions leaves out the old ones too.
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="books")
    format = models.CharField(max_length=20, blank=True)
    levels = models.JSONField(default=list, help_text="Heading levels, if a person overruled our guess")
    original = models.TextField(blank=True, help_text="The author's file, as named in storage")
    encoding = models.CharField(max_length=20, blank=True, help_text="Of `original`, if the user had to name it")
    digest = models.CharField(max_length=64, blank=True)
    report = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["slug", "revision"], name="book_revision_once"),
            models.UniqueConstraint(fields=["slug"], condition=models.Q(current=True), name="one_current_revision"),
        )

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("books:detail", args=[self.slug])


class FullText(models.Model):
    """Every block of a book in reading order, exercises and notes included, kept for export."""

    book = models.OneToOneField(Book, models.CASCADE, primary_key=True, related_name="full_text")
    blocks = models.JSONField()


class Section(models.Model):
    book = models.ForeignKey(Book, models.CASCADE, related_name="sections")
    key = models.TextField()
    number = models.TextField(blank=True)
    chapter = models.TextField(blank=True)
    title = models.TextField()
    position = models.PositiveIntegerField()

    class Meta:
        ordering = ("position",)
        constraints = (models.UniqueConstraint(fields=["book", "key"], name="section_key_once"),)

    def __str__(self) -> str:
        return f"{self.number} {self.title}".strip()

    def get_absolute_url(self) -> str:
        return reverse("books:section", args=[self.book.slug, self.pk])


class Subsection(models.Model):
    """`key` is unique in its book and survives revisions; `position` counts within the section."""

    section = models.ForeignKey(Section, models.CASCADE, related_name="subsections")
    key = models.TextField()
    title = models.TextField()
    position = models.PositiveIntegerField()
    concepts = models.JSONField(default=list)
    concepts_corrected = models.BooleanField(default=False)

    class Meta:
        ordering = ("position",)

    def __str__(self) -> str:
        return self.title

    @property
    def concept_lines(self) -> str:
        """The concepts as an editor corrects them."""
        return "".join(f"{concept}\n" for concept in self.concepts)


class Paragraph(models.Model):
    """`html` reads as the author wrote it. `text` names no figure, and all offsets refer to it."""

    subsection = models.ForeignKey(Subsection, models.CASCADE, related_name="paragraphs")
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, default="text")
    html = models.TextField()
    text = models.TextField()
    sentences = models.JSONField(default=list, help_text="Half-open [start, end] code points")
    block = models.PositiveIntegerField(default=0, help_text="Index in the book's full text")

    class Meta:
        ordering = ("position",)

    def __str__(self) -> str:
        return self.text[:60]

    @property
    def blind_html(self) -> str:
        """For raters: no figure number and no link."""
        return blind(self.html)

    def sentence(self, index: int) -> str:
        start, end = self.sentences[index]
        return self.text[start:end]


class Figure(models.Model):
    """A picture that the authors chose: Gold."""

    subsection = models.ForeignKey(Subsection, models.CASCADE, related_name="figures")
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="figures")
    place = models.PositiveIntegerField(help_text="How many paragraphs stand before it")
    label = models.TextField(blank=True)
    caption = models.TextField(blank=True, help_text="As printed at this place")

    class Meta:
        ordering = ("place", "pk")


class Citation(models.Model):
    """A sentence that points to a figure. A bracketed pointer leaves no trace in the text."""

    paragraph = models.ForeignKey(Paragraph, models.CASCADE, related_name="citations")
    sentence = models.PositiveIntegerField()
    figure = models.ForeignKey(Figure, models.CASCADE, related_name="citations")
    bracketed = models.BooleanField()
