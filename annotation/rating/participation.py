"""A rater's part in a campaign: joining it, getting the next task, and leaving.

But for `join`, whatever writes here is called inside `visits.visiting`, which holds the campaign's lock.
"""

from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rating import allocation, steps
from annotation.rating.locking import locked

State = Participant.State


def why_no_work(campaign: Campaign) -> str:
    """The reason to give a rater: "full", or the state of a campaign that is not open.

    One that is stopping will most likely close, so nobody is asked to come back as for a pause.
    """
    if campaign.state == Campaign.State.OPEN or campaign.is_stopping:
        return "full"
    return campaign.state


def join(campaign: Campaign, *, confirmed: bool, **identity: str) -> Participant | None:
    """A new participant, or None, leaving no trace, if there is no work for them.

    `identity` holds a unique field, so a request that arrives twice makes only one person.
    Someone whom Prolific has `confirmed` gets a place at once; others get theirs when they consent.
    """
    with locked(campaign):
        known = campaign.participants.filter(**identity).first()
        if known:
            return known
        if campaign.state != Campaign.State.OPEN:
            return None
        participant = campaign.participants.create(**identity)
        start(participant)
        needs_place_now = confirmed or not participant.must_consent
        if needs_place_now and allocation.claim(participant) is None:
            participant.delete()
            return None
        return participant


def start(participant: Participant) -> None:
    participant.state = State.ACTIVE
    participant.step = steps.step_after(participant.campaign, steps.CONSENT)
    participant.started_at = timezone.now()
    participant.save(update_fields=["state", "step", "started_at"])


def next_task(participant: Participant, task: Task | None) -> Task | None:
    """The unfinished task, or a new one. Ends the person's part when it is done.

    During the steps before the work the task is only reserved, so that nobody reads the guidelines in vain.
    """
    campaign = participant.campaign
    if participant.excluded or participant.state != State.ACTIVE:
        return None
    if campaign.state == Campaign.State.CLOSED:
        leave(participant, State.FINISHED)
        return None
    if participant.must_consent:
        return None
    if task and not task.finished and _resume(task):
        return task

    has_done_enough = 0 < campaign.items_per_rater <= participant.tasks_done
    is_needed_no_more = campaign.is_stopping and participant.tasks_done > 0
    if has_done_enough or is_needed_no_more:
        leave(participant, State.FINISHED)
        return None
    if campaign.state != Campaign.State.OPEN:
        return None
    new_task = allocation.claim(participant)
    if new_task is None and participant.tasks_done:
        leave(participant, State.FINISHED)
    return new_task


def _resume(task: Task) -> bool:
    """Get a task ready to be shown. False if it is given up: its place is gone, and no work is lost with it."""
    if not task.holds_place:
        allocation.regain(task)
    if not task.holds_place and not task.has_answers:
        allocation.give_up(task)
        return False
    if task.shown_at is None and task.participant.is_at_tasks:
        task.shown_at = timezone.now()
        task.save(update_fields=["shown_at"])
    return True


def can_stop(task: Task) -> bool:
    """With no limit on items, a rater may leave between two of them."""
    participant = task.participant
    return not participant.campaign.items_per_rater and participant.tasks_done > 0 and task.position == 1


def leave(participant: Participant, state: str) -> None:
    """End the person's part in this `state`, with its code, and reopen the place of their unfinished task."""
    campaign = participant.campaign
    codes: dict[str, str] = {
        State.FINISHED: campaign.completion_code if participant.pages_done else "",
        State.SCREENED_OUT: campaign.screen_out_code,
        State.DECLINED: campaign.no_consent_code,
    }
    allocation.release(participant.tasks.filter(finished=False))
    participant.state = state
    participant.code = codes[state]
    participant.finished_at = timezone.now()
    participant.save(update_fields=["state", "code", "finished_at"])


def can_reconsider(participant: Participant) -> bool:
    is_running = participant.campaign.state != Campaign.State.CLOSED
    return participant.state == State.DECLINED and is_running and not participant.excluded


def reconsider(participant: Participant) -> None:
    """Undo "I do not agree": they are shown the consent form again."""
    if not can_reconsider(participant):
        return
    participant.state = State.ACTIVE
    participant.code = ""
    participant.finished_at = None
    participant.save(update_fields=["state", "code", "finished_at"])
