"""A rater's way through a campaign: joining, the steps before the work, the work, leaving."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation
from annotation.rating.prepared import Prepared
from annotation.rating.questions import parse_questions
from annotation.rating.sheets import Posted, Slot, Values, read_slots, require, unanswered

State, Step = Participant.State, Participant.Step
CONSENT = "consent"
TRIES = 2


@Prepared
def _unfinished_task(token: str) -> QuerySet[Task]:
    tasks = Task.objects.select_related("participant__campaign", "item__passage")
    return tasks.filter(participant__token=token, finished=False)


def find(token: str) -> tuple[Participant, Task | None]:
    """The person with this token, and their unfinished task. One query while they have one."""
    for task in _unfinished_task(token):
        return task.participant, task
    people = Participant.objects.select_related("campaign").exclude(state=State.ERASED)
    return get_object_or_404(people, token=token, campaign__imported=False), None


def steps_of(campaign: Campaign) -> list[str]:
    """What this campaign takes a rater through, in order."""
    return [
        step
        for step, wanted in (
            (CONSENT, campaign.consent_version),
            (Step.QUESTIONNAIRE, campaign.questionnaire),
            (Step.GUIDELINES, campaign.guidelines),
            (Step.PRACTICE, campaign.practice),
            (Step.COMPREHENSION, campaign.comprehension),
            (Step.TASKS, True),
        )
        if wanted
    ]


def step_after(campaign: Campaign, step: str) -> str:
    order = [CONSENT, *Step.values]
    return next(later for later in steps_of(campaign) if order.index(later) > order.index(step))


def current_step(participant: Participant) -> str:
    wanted = participant.campaign.consent_version
    return CONSENT if wanted and wanted != participant.consent_version else participant.step


def has_room(campaign: Campaign) -> bool:
    allocation.release_expired()
    return campaign.items.filter(open_places__gt=0).exists()


def why_no_work(campaign: Campaign) -> str:
    return "full" if campaign.state == Campaign.State.OPEN else campaign.state


def join(campaign: Campaign, **identity: str) -> Participant | None:
    """A new participant with a place reserved, or None, leaving no trace, if none is free.

    `identity` holds a unique field, so a request that arrives twice makes only one person.
    """
    participant, created = campaign.participants.get_or_create(**identity, defaults={"state": State.INVITED})
    if not created or start(participant):
        return participant
    participant.delete()
    return None


def start(participant: Participant) -> bool:
    """Reserve a place first, so that nobody reads the guidelines only to be turned away."""
    participant.step = step_after(participant.campaign, CONSENT)
    if participant.campaign.state != Campaign.State.OPEN or not allocation.claim(participant):
        return False
    participant.state, participant.started_at = State.ACTIVE, timezone.now()
    participant.save(update_fields=["state", "step", "started_at"])
    return True


def give_consent(participant: Participant, version: int) -> None:
    """Only the version in force can be agreed to, and only by someone who was shown it."""
    if version != participant.campaign.consent_version:
        return
    if participant.consented_at:
        earlier = {"version": participant.consent_version, "at": participant.consented_at.isoformat()}
        participant.earlier_consents.append(earlier)
    participant.consent_version, participant.consented_at = version, timezone.now()
    participant.save(update_fields=["consent_version", "consented_at", "earlier_consents"])


def form_slots(campaign: Campaign, step: str) -> list[Slot]:
    """The questions of the questionnaire or of the comprehension check."""
    stored = campaign.questionnaire if step == Step.QUESTIONNAIRE else campaign.comprehension
    return [Slot(f"q.{question.key}", question) for question in parse_questions(stored)]


def read_form(slots: list[Slot], posted: Posted) -> Values:
    values = read_slots(slots, posted)
    require(unanswered(slots, values))
    return {slot.question.key: values[slot.name] for slot in slots if slot.name in values}


def answer_questionnaire(participant: Participant, posted: Posted) -> None:
    participant.questionnaire = read_form(form_slots(participant.campaign, participant.step), posted)
    finish_step(participant, "questionnaire")


def understood(slots: list[Slot], answers: Values) -> bool:
    return all(slot.question.passes(answers.get(slot.question.key, "")) for slot in slots)


def tries_used(participant: Participant) -> int:
    return participant.checks.filter(kind=Check.Kind.COMPREHENSION).count()


@transaction.atomic
def try_comprehension(participant: Participant, attempt: int, posted: Posted) -> None:
    """A form names its try, so sending it again uses no other one."""
    if attempt != tries_used(participant) + 1:
        return
    slots = form_slots(participant.campaign, Step.COMPREHENSION)
    answers = read_form(slots, posted)
    check, _ = participant.checks.get_or_create(
        kind=Check.Kind.COMPREHENSION,
        number=attempt,
        defaults={"answers": answers, "passed": understood(slots, answers)},
    )
    if check.passed:
        finish_step(participant)
    elif attempt >= TRIES:
        leave(participant, State.SCREENED_OUT)


def finish_step(participant: Participant, *changed: str) -> None:
    participant.step = step_after(participant.campaign, participant.step)
    participant.save(update_fields=["step", *changed])


def next_task(participant: Participant, task: Task | None) -> Task | None:
    """The task to show: the unfinished one, or a new one. Ends their part when it is done."""
    campaign = participant.campaign
    if participant.excluded or participant.state != State.ACTIVE:
        return None
    if campaign.state == Campaign.State.CLOSED:
        leave(participant, State.FINISHED)
        return None
    if task and not task.finished:
        return task if task.shown_at else _first_showing(task)
    wants_more = not 0 < campaign.items_per_rater <= participant.tasks_done
    if wants_more and campaign.state != Campaign.State.OPEN:
        return None
    task = allocation.claim(participant) if wants_more else None
    if task is None and participant.tasks_done:
        leave(participant, State.FINISHED)
    return task


def _first_showing(task: Task) -> Task | None:
    """Start the clock on a reserved task, unless the reservation has just run out."""
    task.shown_at = timezone.now()
    if Task.objects.filter(pk=task.pk).update(shown_at=task.shown_at):
        return task
    return next_task(task.participant, None)


@transaction.atomic
def leave(participant: Participant, state: str) -> None:
    campaign = participant.campaign
    codes: dict[str, str] = {
        State.FINISHED: campaign.completion_code if participant.pages_done else "",
        State.SCREENED_OUT: campaign.screen_out_code,
        State.DECLINED: campaign.no_consent_code,
    }
    allocation.release(participant.tasks.filter(finished=False))
    participant.state, participant.code, participant.finished_at = state, codes[state], timezone.now()
    participant.save(update_fields=["state", "code", "finished_at"])
