"""Finding the rater whom a request comes from, by the token in their personal link."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.models.participants import Participant, Task
from annotation.rating.locking import campaigns_for_update


@contextmanager
def visiting(token: str) -> Iterator[tuple[Participant, Task | None]]:
    """A transaction that holds the campaign's lock. Gives the person with this token, and their unfinished task."""
    with transaction.atomic():
        campaign = get_object_or_404(campaigns_for_update(), participants__token=token)
        if campaign.imported:
            raise Http404
        task = unfinished_task(token)
        participant = task.participant if task else participant_with(token)
        participant.campaign = campaign
        yield participant, task


def participant_with(token: str) -> Participant:
    return get_object_or_404(Participant.objects.exclude(state=Participant.State.ERASED), token=token)


def unfinished_task(token: str) -> Task | None:
    tasks = Task.objects.select_related("participant", "item__passage")
    try:
        return tasks.get(participant__token=token, finished=False)
    except Task.DoesNotExist:
        return None
