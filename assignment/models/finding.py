"""What *Find pictures* has done for a book."""

from django.db import models

from assignment.models.curation import Curation


class FinishedSearch(models.Model):
    """A search whose best pictures are in the bank, or that a subsection turned out not to need.

    These rows are why the job can resume, and why a second press asks only for what is new.
    """

    curation = models.ForeignKey(Curation, models.CASCADE, related_name="finished_searches")
    collection = models.ForeignKey(
        "retrieval.Collection",
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="Of the book's finds, if it has any. Once that is deleted, the search has to be made again.",
    )
    subsection = models.TextField(help_text="Its key, which survives revisions.")
    source = models.CharField(max_length=20)
    words = models.TextField()

    def __str__(self) -> str:
        return self.words
