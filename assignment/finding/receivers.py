"""An accepted thumbnail gets its full size, without curation knowing of the web."""

from typing import Any

from django.dispatch import receiver

from assignment.curation import log
from assignment.curation.signals import curation_changed
from assignment.finding.jobs import queue_full_sizes
from assignment.models.curation import Curation, Decision
from retrieval.models.web import WebPicture


@receiver(curation_changed, sender=Decision)
def follow_acceptance(curation: Curation, **kwargs: Any) -> None:
    accepted = log.standing(curation).filter(state=Decision.State.ACCEPTED)
    if WebPicture.objects.filter(entry__in=accepted.values("entry"), full_size=None).exists():
        queue_full_sizes(curation.book)
