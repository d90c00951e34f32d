"""A rater's way through a campaign: joining, the steps before the work, the work, leaving.

Whatever writes here is called inside `visiting`, which holds the campaign's lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation
from annotation.rating.locking import campaigns_for_update, locked
from annotation.rating.sheets import Posted, Slot, Values, read_slots, require, unanswered
from annotation.tasks.questions import parse_questions

State = Participant.State
Step = Participant.Step
CONSENT = "consent"
TRIES = 2


@contextmanager
def visiting(token: str) -> Iterator[tuple[Participant, Task | None]]:
    """A transaction for one rater's request. Gives the person with this token, and their unfinished task."""
    with transaction.atomic():
        campaign = get_object_or_404(campaigns_for_update(), participants__token=token)
        if campaign.imported:
            raise Http404
        task = unfinished_task(token)
        participant = task.participant if task else participant_with(token)
        participant.campaign = campaign
        yield participant, task


def participant_with(token: str) -> Participant:
    return get_object_or_404(Participant.objects.exclude(state=State.ERASED), token=token)


def unfinished_task(token: str) -> Task | None:
    tasks = Task.objects.select_related("participant", "item__passage")
    try:
        return tasks.get(participant__token=token, finished=False)
    except Task.DoesNotExist:
        return None


def steps_of(campaign: Campaign) -> list[str]:
    """What this campaign takes a rater through, in order."""
    contents = {
        CONSENT: campaign.consent_version,
        Step.QUESTIONNAIRE: campaign.questionnaire,
        Step.GUIDELINES: campaign.guidelines,
        Step.PRACTICE: campaign.practice,
        Step.COMPREHENSION: campaign.comprehension,
        Step.TASKS: True,
    }
    return [step for step, content in contents.items() if content]


def step_after(campaign: Campaign, step: str) -> str:
    order = [CONSENT, *Step.values]
    return next(later for later in steps_of(campaign) if order.index(later) > order.index(step))


def current_step(participant: Participant) -> str:
    return CONSENT if participant.must_consent else participant.step


def has_room(campaign: Campaign) -> bool:
    allocation.release_expired()
    return allocation.has_place_for_newcomer(campaign)


def why_no_work(campaign: Campaign) -> str:
    return "full" if campaign.state == Campaign.State.OPEN else campaign.state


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
    participant.step = step_after(participant.campaign, CONSENT)
    participant.started_at = timezone.now()
    participant.save(update_fields=["state", "step", "started_at"])


def give_consent(participant: Participant, version: int) -> None:
    """Only the version in force can be agreed to, and only by someone who was shown it."""
    if version != participant.campaign.consent_version:
        return
    if participant.consented_at:
        earlier = {"version": participant.consent_version, "at": participant.consented_at.isoformat()}
        participant.earlier_consents.append(earlier)
    participant.consent_version = version
    participant.consented_at = timezone.now()
    participant.save(update_fields=["consent_version", "consented_at", "earlier_consents"])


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


def form_slots(campaign: Campaign, step: str) -> list[Slot]:
    """The questions of the questionnaire or of the comprehension check."""
    stored = campaign.questionnaire if step == Step.QUESTIONNAIRE else campaign.comprehension
    return [Slot(f"q.{question.key}", question) for question in parse_questions(stored)]


def read_form(slots: list[Slot], posted: Posted) -> Values:
    values = read_slots(slots, posted)
    require(unanswered(slots, values))
    return {slot.question.key: values[slot.name] for slot in slots if slot.name in values}


def read_questionnaire(campaign: Campaign, posted: Posted) -> Values:
    return read_form(form_slots(campaign, Step.QUESTIONNAIRE), posted)


def answer_questionnaire(participant: Participant, posted: Posted) -> None:
    participant.questionnaire = read_questionnaire(participant.campaign, posted)
    participant.save(update_fields=["questionnaire"])
    finish_step(participant)


def understood(slots: list[Slot], answers: Values) -> bool:
    return all(slot.question.passes(answers.get(slot.question.key, "")) for slot in slots)


def tries_used(participant: Participant) -> int:
    return participant.checks.filter(kind=Check.Kind.COMPREHENSION).count()


def try_comprehension(participant: Participant, attempt: int, posted: Posted) -> None:
    """A form names its try, so sending it again uses no other one."""
    if attempt != tries_used(participant) + 1:
        return
    slots = form_slots(participant.campaign, Step.COMPREHENSION)
    answers = read_form(slots, posted)
    passed = understood(slots, answers)
    participant.checks.create(kind=Check.Kind.COMPREHENSION, number=attempt, answers=answers, passed=passed)
    if passed:
        finish_step(participant)
    elif attempt >= TRIES:
        leave(participant, State.SCREENED_OUT)


def finish_step(participant: Participant) -> None:
    participant.step = step_after(participant.campaign, participant.step)
    participant.save(update_fields=["step"])


def note_step(participant: Participant, task: Task | None) -> None:
    """Taking a step keeps a place. There are only so many steps, so nobody keeps it for ever this way."""
    if participant.idle_after is not None:
        allocation.note_progress(participant)
    if task and task.holds_place:
        allocation.renew(task)
        task.save(update_fields=["expires_at"])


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
    if has_done_enough:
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
