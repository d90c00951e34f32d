"""A system: a way of choosing pictures, whatever book it is run on."""

import hashlib
import json
from typing import Any

from django.db import models

from retrieval.models.wording import captions_in_words, collections_in_words

MAX_LABEL = 100


class Method(models.TextChoices):
    GOLD = "gold", "Gold"
    LOCAL = "local", "Local"
    GLOBAL = "global", "Global"
    JOINT = "joint", "Joint"
    ENRICH = "enrich", "Enrich"
    CURATED = "curated", "Curated"
    UPLOADED = "uploaded", "Uploaded"


class System(models.Model):
    """Runs are of one system if they refer to one row. `stored` finds or makes it, and nothing changes it.

    The book, its sections and the budget belong to the run. So does what the collections held at the time.
    """

    IDENTITY = ("method", "name", "encoder", "encoder_revision", "captions", "collections", "parameters")

    method = models.CharField(max_length=20, choices=Method)
    name = models.CharField(max_length=MAX_LABEL, blank=True, help_text="Only an uploaded system has one.")
    # Copies, because a checkpoint can be deleted while its runs stay.
    encoder = models.CharField(max_length=500, blank=True)
    encoder_revision = models.TextField(blank=True)
    encoder_label = models.CharField(max_length=200, blank=True, help_text="Of a fine-tuned encoder.")
    captions = models.TextField(blank=True, help_text="The caption set that it reads, if any.")
    collections = models.JSONField(null=True, help_text="Sorted slugs, empty for all. None if not recorded.")
    parameters = models.JSONField(default=dict, help_text="Those that the method reads and that are not the default.")
    digest = models.CharField(max_length=64, unique=True, help_text="Of the fields of `IDENTITY`.")

    def __str__(self) -> str:
        return self.label

    def stored(self) -> "System":
        """The one row with the identity of this unsaved system."""
        fields: dict[str, Any] = {name: getattr(self, name) for name in self.IDENTITY}
        digest = hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
        fields["encoder_label"] = self.encoder_label
        system, _ = System.objects.get_or_create(digest=digest, defaults=fields)
        return system

    @property
    def label(self) -> str:
        """The name of its runs, such as “Joint, by paragraph”. Two systems can share one."""
        parts = [self.name or Method(self.method).label]
        if "ranker" in self.parameters:
            parts.append(self.parameters["ranker"])
        if "seen" in self.parameters:
            parts.append("on text it learned from")
        if "quick" in self.parameters:
            parts.append("quick")
        if "unit" in self.parameters:
            parts.append("by paragraph")
        if "scope" in self.parameters:
            parts.append("whole book")
        if "beta" in self.parameters:
            parts.append(f"β {self.parameters['beta']}")
        if "tau" in self.parameters:
            parts.append(f"τ {self.parameters['tau']}")
        if self.encoder_label:
            parts.append(self.encoder_label)
        return ", ".join(parts)[:MAX_LABEL]

    @property
    def description(self) -> str:
        """What its label leaves out: the encoder, captions and collections. Empty if it has no encoder."""
        if not self.encoder:
            return ""
        parts = [self._encoder_in_words()]
        if self.method == Method.ENRICH:
            parts.append(captions_in_words(self.captions))
            if "edition" not in self.parameters:
                parts.append("the method of Enrich 0.2 and before")
        parts.append(collections_in_words(self.collections))
        return "; ".join(parts)

    def _encoder_in_words(self) -> str:
        if self.encoder_label:
            return f"fine-tuned encoder “{self.encoder_label}”"
        if self.encoder_revision:
            return f"{self.encoder} at {self.encoder_revision[:7]}"
        return self.encoder

    @property
    def has_unknown_settings(self) -> bool:
        """Whether one row could stand for different ways of choosing, because not all was recorded."""
        return self.collections is None and self.method not in (Method.GOLD, Method.CURATED)
