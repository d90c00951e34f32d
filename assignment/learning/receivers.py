"""Learning follows curation, which does not know of it."""

from typing import Any

from django.dispatch import receiver

from assignment.curation.overview import is_scored
from assignment.curation.signals import curation_changed
from assignment.learning.jobs import queue_learning
from assignment.models.curation import Curation


@receiver(curation_changed)
def follow_decisions(curation: Curation, **kwargs: Any) -> None:
    if is_scored(curation) and curation.decisions.exists():
        queue_learning(curation)
