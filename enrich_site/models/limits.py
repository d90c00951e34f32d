from django.db import models


class Tally(models.Model):
    """How often something happened in one window of time. In the database, so all web processes share it."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key
