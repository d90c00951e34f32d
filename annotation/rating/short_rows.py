"""Storing a task of the short protocol. No row is written before its last page, so half a task counts for nothing."""

from datetime import datetime

from django.utils import timezone

from annotation.models.answers import Answer, Page
from annotation.models.participants import Task
from annotation.rating.short_pages import ShortSection
from annotation.tasks.fields import FieldValues
from annotation.tasks.page import CHECK_FIELD
from annotation.tasks.questions import REPORT_QUESTION


def keep_page(task: Task, timing: Page, values: FieldValues) -> None:
    """Add a sent page to `task.sent_pages`, which the caller saves."""
    task.sent_pages.append(
        {
            "values": {name: value for name, value in values.items() if name != CHECK_FIELD},
            "started_at": (timing.started_at or timezone.now()).isoformat(),
            "seconds": timing.seconds,
            "speeding": timing.speeding,
        }
    )


def store_task(task: Task, section: ShortSection) -> None:
    """Write a page for each system, and an answer for each of its pictures and questions."""
    pages = _store_pages(task, list(section.pictures_of))
    questions = {question.key: question for question in [*section.plan.questions, REPORT_QUESTION]}
    values: FieldValues = {}
    for sent in task.sent_pages:
        values |= sent["values"]

    answers = []
    for row in section.plan.rows(values):
        answer = Answer(
            campaign_id=task.participant.campaign_id,
            page=pages[row.system],
            item_picture=None if row.picture is None else section.pictures_of[row.system][row.picture],
            question=row.question,
            value=row.value,
            score=questions[row.question].score(row.value),
            basis=row.basis,
            judgement=row.judgement,
        )
        answers.append(answer)
    Answer.objects.bulk_create(answers)


def _store_pages(task: Task, systems: list[str]) -> dict[str, Page]:
    now = timezone.now()
    seconds = sum(sent["seconds"] for sent in task.sent_pages)
    pages = {}
    for position, system in enumerate(systems, 1):
        pages[system] = Page(
            campaign_id=task.participant.campaign_id,
            task=task,
            system=system,
            position=position,
            started_at=datetime.fromisoformat(task.sent_pages[0]["started_at"]),
            submitted_at=now,
            seconds=seconds / len(systems),
            speeding=any(sent["speeding"] for sent in task.sent_pages),
        )
    Page.objects.bulk_create(pages.values())
    return pages
