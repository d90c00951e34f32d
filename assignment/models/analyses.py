"""Results that jobs computed about books."""

from django.db import models

from retrieval.models.books import Book


class CountFit(models.Model):
    """The image-count regression on this site's books. With none in use, budgets take the paper's coefficients."""

    result = models.JSONField()  # as `assignment.counts.fitting.fit_counts` describes
    in_use = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["in_use"], condition=models.Q(in_use=True), name="one_fit_in_use"),
        )

    def __str__(self) -> str:
        return f"Fit {self.pk}"


class PictureProfile(models.Model):
    """The answers to Q3 and Q4, which need a model."""

    book = models.OneToOneField(Book, models.CASCADE, primary_key=True, related_name="picture_profile")
    concepts_digest = models.CharField(max_length=64)  # An editor may correct concepts afterwards.
    result = models.JSONField()

    def __str__(self) -> str:
        return f"Profile of {self.book}"
