"""Who has opened which section in Curate."""

from django.conf import settings
from django.db import models

from assignment.models.curation import CuratedSection


class Visit(models.Model):
    """An editor's latest opening of a section. `learning.visits` reads from it what may be on a screen."""

    curated = models.ForeignKey(CuratedSection, models.CASCADE, related_name="+")
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    opened = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.curated)
