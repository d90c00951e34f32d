"""Taking back the very last pair, from the page that gives the completion code."""

from datetime import timedelta

from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rating import allocation, saving
from annotation.tasks.kind import kind_of

# Long enough to notice a slip. Later the work may have been paid for.
TIME_TO_UNDO = timedelta(minutes=10)


def can_undo_finish(participant: Participant) -> bool:
    campaign = participant.campaign
    if participant.state != Participant.State.FINISHED or participant.finished_at is None:
        return False
    if participant.excluded or not participant.pages_done or campaign.state == Campaign.State.CLOSED:
        return False
    return kind_of(campaign).can_take_back and timezone.now() - participant.finished_at < TIME_TO_UNDO


def undo_finish(participant: Participant, unfinished: Task | None) -> None:
    """Put a finished rater back to work on their last page. `unfinished` is a task that they left unanswered."""
    if not can_undo_finish(participant):
        return
    if unfinished:
        allocation.give_up(unfinished)
    participant.state = Participant.State.ACTIVE
    participant.code = ""
    participant.finished_at = None
    participant.save(update_fields=["state", "code", "finished_at"])
    saving.reopen_last_page(participant)
