"""Putting the questions that are still open to a judge's server."""

from annotation.judges import prompts
from annotation.judges.asking import NO_ANSWER, Ask, SectionQuestions
from annotation.judges.client import ChatServer, Refused
from annotation.models.judges import Judge, JudgeSection
from annotation.tasks.fields import FieldValues, QuestionField
from enrich_site.errors import InputError
from enrich_site.progress import Progress

MOST_FAILURES_IN_A_ROW = 8
UNREADABLE = "The model’s reply was not a JSON object with the listed answers."


def ask_judge(judge: Judge, progress: Progress) -> list[str]:
    """Store each reply as it comes. Returns the different reasons why questions got no answer."""
    server = ChatServer(judge, progress)
    reasons: dict[str, None] = {}
    failures_in_a_row = 0
    section_ids = list(judge.sections.filter(finished=False).order_by("position").values_list("pk", flat=True))
    for section_id in progress.track(section_ids, "Judging sections"):
        section = JudgeSection.objects.filter(pk=section_id).first()
        if section is None:
            raise InputError("The judge was deleted.")
        questions = SectionQuestions(judge, section)
        for ask in questions.asks:
            fields = questions.open_fields(ask)
            if not fields:
                continue
            values, reason = _put(server, section, ask, fields)
            needed = [field for field in fields if not field.follows(questions.replies | values)]
            replies = {field.name: values.get(field.name, NO_ANSWER) for field in needed}
            progress.changed()  # A judge that is deleted has its job cancelled.
            questions.store(replies)

            if NO_ANSWER in replies.values():
                reasons[reason] = None
            failures_in_a_row = 0 if values else failures_in_a_row + 1
            if failures_in_a_row == MOST_FAILURES_IN_A_ROW:
                raise InputError(f"{failures_in_a_row} requests in a row got no usable answer. {reason}")
        questions.store({})  # Finishes a section in which nothing is asked.
    return list(reasons)


def _put(server: ChatServer, section: JudgeSection, ask: Ask, fields: list[QuestionField]) -> tuple[FieldValues, str]:
    """The usable answers of up to two tries, and the reason for any that is missing."""
    messages = prompts.messages_for(server.judge, section, ask, fields)
    schema = prompts.schema_for(fields)
    values: FieldValues = {}
    for attempt in (messages, prompts.with_reminder(messages)):
        try:
            values = prompts.read_reply(server.complete(attempt, schema), fields) | values
        except Refused as refusal:
            return values, str(refusal)
        if all(field.name in values or field.follows(values) for field in fields):
            break
    return values, UNREADABLE
