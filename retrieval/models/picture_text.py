from django.db import models

from retrieval.models.images import Image


class PictureText(models.Model):
    """The text in a picture. One that holds none has a row too, so that it is read only once."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="picture_text")
    text = models.TextField(blank=True, help_text="The lines, joined by newlines.")
    unreadable = models.BooleanField(default=False, help_text="Its file could not be read.")
    lines = models.JSONField(default=list, help_text="The fields of each `picture_text.store.Line`.")

    def __str__(self) -> str:
        return self.text
