"""A system: a way of choosing pictures, whatever book it is run on."""

from django.db import models


class Method(models.TextChoices):
    GOLD = "gold", "Gold"
    LOCAL = "local", "Local"
    GLOBAL = "global", "Global"
    JOINT = "joint", "Joint"
    ENRICH = "enrich", "Enrich"
    CURATED = "curated", "Curated"
    UPLOADED = "uploaded", "Uploaded"
