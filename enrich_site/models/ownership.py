from django.conf import settings
from django.db import models


class Contribution(models.Model):
    """A person put work into something that several can add to. See `enrich_site.ownership`."""

    thing = models.CharField(max_length=200, help_text="Its kind and name, such as book:biology.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", help_text="Empty if not known."
    )

    class Meta:
        indexes = (models.Index(fields=["thing"]),)

    def __str__(self) -> str:
        return self.thing
