"""What raters see: copies made at launch, which no later change to a book or run can alter."""

from django.db import models

from annotation.models.campaigns import Campaign


class Passage(models.Model):
    """A section to rate, or a paragraph that one or more pictures are paired with."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="passages")
    key = models.TextField()  # the section's id in its book, or a name for the paragraph
    title = models.TextField(blank=True)
    book = models.TextField(blank=True)  # slug
    subject = models.TextField(blank=True)
    # Rating: [{"key": ..., "title": ..., "html": ...}], sanitised and without figure numbers.
    subsections = models.JSONField(default=list, blank=True)
    # Screening and highlighting. Spans and sentences are [start, end) code points into `text`.
    text = models.TextField(blank=True)
    sentences = models.JSONField(default=list, blank=True)
    # Only the way back to the book, for settled matches. Nothing shown is read through it.
    paragraph = models.ForeignKey("retrieval.Paragraph", models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return self.key


class Item(models.Model):
    """The unit of allocation: a section with every system's page, or a paragraph-picture pair."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items", db_index=False)
    position = models.PositiveIntegerField()  # from 0, in the order in which items are offered
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="items")
    # Starts at `raters_per_item`; only `rating.allocation` changes it.
    open_places = models.PositiveSmallIntegerField()
    score = models.FloatField(null=True, blank=True)  # an aligner's, if it set the order
    guess = models.JSONField(null=True, blank=True)  # a model's spans, [[start, end], ...]

    class Meta:
        constraints = (models.UniqueConstraint(fields=["campaign", "position"], name="one_item_per_position"),)
        indexes = (
            models.Index(
                fields=["campaign", "position"],
                condition=models.Q(open_places__gt=0),
                name="items_with_open_places",
            ),
        )

    def __str__(self) -> str:
        return f"Item {self.position}"


class ItemPicture(models.Model):
    """One picture of an item. A pair has one, with no system; imported ones have no image."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="item_pictures")
    system = models.TextField(blank=True)
    subsection = models.TextField(blank=True)  # a key of `Passage.subsections`
    position = models.PositiveSmallIntegerField(default=1)  # in the subsection, from 1
    image = models.ForeignKey("retrieval.Image", models.PROTECT, null=True, blank=True, related_name="item_pictures")
    name = models.TextField(blank=True)  # as imported; for exports, never for raters

    def __str__(self) -> str:
        return self.name
