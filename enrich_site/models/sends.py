from django.db import models


class Send(models.Model):
    """One sending of a form, kept so that a second one does nothing new. See `enrich_site.sends`."""

    name = models.CharField(max_length=64, primary_key=True)
    started = models.DateTimeField(auto_now_add=True, db_index=True)
    finished = models.DateTimeField(null=True)
    location = models.TextField(blank=True, help_text="Where the reply led; empty if it redrew part of a page.")
    messages = models.JSONField(default=list, help_text="[level, text] of what the next page said.")

    def __str__(self) -> str:
        return self.name
