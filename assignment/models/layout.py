"""How an editor wants a picture printed."""

from django.db import models


class Size(models.TextChoices):
    """From the smallest to the largest."""

    SMALL = "small", "Small"
    MEDIUM = "medium", "Medium"
    FULL = "full", "Full width"


class SizeAndCrop(models.Model):
    size = models.CharField(max_length=6, choices=Size, blank=True, help_text="Empty leaves the choice to Enrich.")
    crop = models.JSONField(default=list, help_text="The edges of a `layout.crops.Crop`; empty for the whole picture.")

    class Meta:
        abstract = True
