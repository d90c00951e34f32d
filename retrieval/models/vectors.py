from django.db import models


class HubModel(models.Model):
    """The commit that a hub name stands for, from its first use on. `encoders.hub.pin` makes the rows."""

    name = models.CharField(max_length=500, unique=True)
    commit = models.CharField(max_length=64)
    files = models.JSONField(default=list)  # what loading needs; empty until the hub has been asked

    def __str__(self) -> str:
        return self.name

    @property
    def repository(self) -> str:
        return self.name.partition("@")[0]


class Encoder(models.Model):
    """A checkpoint whose vectors are stored. `encoders.registry.find_encoder` makes the rows."""

    class Kind(models.TextChoices):
        IMAGE_TEXT = "image-text"
        SENTENCE = "sentence"

    name = models.CharField(max_length=500)
    kind = models.CharField(max_length=10, choices=Kind)
    # A folder can be overwritten with other weights; its old vectors must not be used then.
    # Other encoders never change, and leave this empty. `encoders.registry.encoder_revision` answers for all.
    revision = models.CharField(max_length=16, blank=True)
    label = models.CharField(max_length=200, blank=True)
    scale = models.FloatField(null=True)  # the logit scale, known once the model has been loaded
    # The first release misread some sentence encoders. `encoders.registry.find_sentence_encoder` checks each once.
    checked = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "kind", "revision"], name="one_encoder")]

    def __str__(self) -> str:
        return self.label or self.name


class Vector(models.Model):
    """What an encoder made of one picture or text."""

    class Kind(models.IntegerChoices):
        IMAGE = 1  # float16, of length 1
        TEXT = 2
        WINDOWS = 3  # int32 offsets; with them stored, a second run needs no tokenizer

    encoder = models.ForeignKey(Encoder, models.CASCADE, db_index=False)
    kind = models.PositiveSmallIntegerField(choices=Kind)
    key = models.CharField(max_length=64)  # SHA-256 of the picture or text
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["encoder", "kind", "key"], name="one_vector")]

    def __str__(self) -> str:
        return self.key
