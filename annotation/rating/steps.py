"""The steps before the work: consent, questionnaire, guidelines, practice and comprehension check.

Whatever writes here is called inside `visits.visiting`, which holds the campaign's lock.
"""

from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation
from annotation.tasks.fields import FieldValues, FormData, QuestionField, read_fields, unanswered
from annotation.tasks.page import refuse_if_missing
from annotation.tasks.questions import parse_questions

Step = Participant.Step
CONSENT = "consent"
TRIES = 2  # at the comprehension check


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
    """The campaign's first step that comes later than `step`, which it need not have itself."""
    order = [CONSENT, *Step.values]
    later_steps = order[order.index(step) + 1 :]
    own_steps = steps_of(campaign)
    return next(later for later in later_steps if later in own_steps)


def current_step(participant: Participant) -> str:
    return CONSENT if participant.must_consent else participant.step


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


def fields_of(campaign: Campaign, step: str) -> list[QuestionField]:
    """The questions of the questionnaire or of the comprehension check."""
    stored = campaign.questionnaire if step == Step.QUESTIONNAIRE else campaign.comprehension
    return [QuestionField(f"q.{question.key}", question) for question in parse_questions(stored)]


def read_answers(campaign: Campaign, step: str, posted: FormData) -> FieldValues:
    """The answers to that step's questions, by their keys. Raises `InputError` if one is missing."""
    fields = fields_of(campaign, step)
    values = read_fields(fields, posted)
    refuse_if_missing(unanswered(fields, values))
    return {field.question.key: values[field.name] for field in fields if field.name in values}


def answer_questionnaire(participant: Participant, posted: FormData) -> None:
    participant.questionnaire = read_answers(participant.campaign, Step.QUESTIONNAIRE, posted)
    participant.save(update_fields=["questionnaire"])
    finish_step(participant)


def passes_comprehension(campaign: Campaign, answers: FieldValues) -> bool:
    questions = parse_questions(campaign.comprehension)
    return all(question.passes(answers.get(question.key, "")) for question in questions)


def tries_used(participant: Participant) -> int:
    return participant.checks.filter(kind=Check.Kind.COMPREHENSION).count()


def try_comprehension(participant: Participant, attempt: int, posted: FormData) -> bool:
    """Record one try, and return whether the person may go on: False once the last try has failed.

    A form names its `attempt`, so sending it again uses no other try.
    """
    if attempt != tries_used(participant) + 1:
        return True
    campaign = participant.campaign
    answers = read_answers(campaign, Step.COMPREHENSION, posted)
    passed = passes_comprehension(campaign, answers)
    participant.checks.create(kind=Check.Kind.COMPREHENSION, number=attempt, answers=answers, passed=passed)
    if passed:
        finish_step(participant)
    return passed or attempt < TRIES


def finish_step(participant: Participant) -> None:
    participant.step = step_after(participant.campaign, participant.step)
    participant.save(update_fields=["step"])


def keep_place(participant: Participant, task: Task | None) -> None:
    """Taking a step keeps a place. There are only so many steps, so nobody keeps it for ever this way."""
    if participant.idle_after is not None:
        allocation.note_progress(participant)
    if task and task.holds_place:
        allocation.renew(task)
        task.save(update_fields=["expires_at"])
