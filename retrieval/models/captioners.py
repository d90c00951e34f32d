from django.db import models


class ClipCapModel(models.Model):
    """A ClipCap checkpoint, published or trained here."""

    name = models.CharField(max_length=100, unique=True)
    encoder = models.TextField()
    language_model = models.TextField()
    revisions = models.JSONField(default=dict, help_text="Of those two models by name, as its weights fit them.")
    normalised = models.BooleanField(help_text="Whether its mapper takes vectors of length 1.")
    weights = models.TextField(blank=True, help_text="A safetensors file in storage; empty until there is one.")
    tuned = models.JSONField(default=list, help_text="The parts that were trained here.")
    epochs = models.PositiveIntegerField(default=0)
    losses = models.JSONField(default=list, help_text="Mean loss per token of each finished epoch.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def ready(self) -> bool:
        return bool(self.weights) and len(self.losses) >= self.epochs
