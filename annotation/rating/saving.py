"""Drafts and submits. Both can arrive late, twice or out of order."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.models.answers import Answer, Page, Span
from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation, quality
from annotation.rating.prepared import insert, update_if
from annotation.rating.questions import HIGHLIGHT
from annotation.rating.sheets import (
    CHECK,
    SPANS,
    Posted,
    Sheet,
    Values,
    pages_per_task,
    parse_spans,
    sheet_of,
)
from annotation.rating.spans import is_whole_paragraph
from enrich_site.errors import InputError

TOTALS = (
    *("tasks_done", "pages_done", "seconds", "fast_pages", "whole_paragraphs", "failed_checks"),
    *("last_pattern", "pattern_streak", "flags", "next_position"),
)


def page_key(task: Task) -> str:
    """Sent with each form, so that it can never be taken for the answers to a later page."""
    return f"{task.pk}.{task.position}"


def save_draft(task: Task | None, key: str, sequence: int, posted: Posted) -> None:
    """Keep the draft with the highest sequence number. One for a submitted page is dropped."""
    if task is None or key != page_key(task):
        return
    draft = sheet_of(task).read(posted)
    with transaction.atomic():
        Task.objects.filter(pk=task.pk, position=task.position, finished=False, draft_sequence__lt=sequence).update(
            draft=draft, draft_sequence=sequence
        )
        allocation.renew(task)


def submit_page(participant: Participant, task: Task | None, key: str, posted: Posted) -> bool:
    """Store the page and move `task` on. False if it was stored before, which is no error."""
    if task is None or task.shown_at is None or key != page_key(task):
        sent = Page.objects.filter(task__participant=participant).values_list("task", "position")
        if key not in (f"{pk}.{position}" for pk, position in sent):
            raise InputError("This page is not part of your work. Please reload.")
        return False
    sheet = sheet_of(task)
    values = sheet.read_complete(posted)
    page = _page(task, sheet, values)
    with transaction.atomic():
        if not _advance(task):
            return False
        insert(page)
        _store_answers(page, sheet, values)
        if sheet.check:
            _store_check(participant, sheet.check.key, values[CHECK], sheet.check.passes(values[CHECK]))
        _add_to_totals(task, page, _patterns(sheet, values))
    return True


@transaction.atomic
def take_back(task: Task | None, key: str) -> None:
    """Reopen the pair before the one on screen, with its answers as a draft. In screening, one slip sends a page."""
    if task is None or key != page_key(task):
        return
    person, campaign = task.participant, task.participant.campaign
    if campaign.kind != Campaign.Kind.SCREENING or campaign.state == Campaign.State.CLOSED:
        return
    page = Page.objects.filter(task__participant=person).select_related("task").order_by("pk").last()
    if page is None or not allocation.give_up(task):
        return
    answers = page.answers.values_list("exhibit", "question", "value")
    Task.objects.filter(pk=page.task_id).update(
        finished=False,
        draft={f"{'0' if exhibit else 'page'}.{question}": value for exhibit, question, value in answers},
        shown_at=timezone.now() - timedelta(seconds=page.seconds or 0),
        expires_at=allocation.lease_end(campaign) if page.task.holds_place else None,
    )
    person.tasks_done -= 1
    person.pages_done -= 1
    person.seconds -= page.seconds or 0
    person.fast_pages -= page.speeding
    person.pattern_streak = max(person.pattern_streak - 1, 0)
    person.save(update_fields=TOTALS)
    page.delete()
    campaign.mark_changed()


def _page(task: Task, sheet: Sheet, values: Values) -> Page:
    now, passage = timezone.now(), sheet.passage
    seconds = (now - (task.shown_at or now)).total_seconds()
    # A section is read once, and a screener is asked for no more than a glance.
    reads = task.position == 1 and sheet.kind != Campaign.Kind.SCREENING
    text = " ".join([passage.text, *(part["html"] for part in passage.subsections)])
    return Page(
        campaign_id=task.participant.campaign_id,
        task=task,
        system=sheet.system,
        position=task.position,
        started_at=task.shown_at,
        submitted_at=now,
        seconds=seconds,
        speeding=quality.too_fast(seconds, len(values), quality.count_words(text) if reads else 0),
        whole_paragraph=is_whole_paragraph(passage.text, passage.sentences, parse_spans(values.get(SPANS, ""))),
        guess_shown=bool(sheet.guess),
    )


def _advance(task: Task) -> bool:
    """Turn the page. The update is conditional, so of two racing submits only one gets past it."""
    campaign = task.participant.campaign
    unturned = {"position": task.position, "finished": False}
    changes: dict[str, Any] = {"draft": {}, "draft_sequence": 0}
    if task.position == pages_per_task(campaign):
        changes |= {"finished": True, "expires_at": None}
    else:
        changes |= {"position": task.position + 1, "shown_at": timezone.now()}
    if task.participant.excluded:
        allocation.release(Task.objects.filter(pk=task.pk))
    if update_if(task, unturned | {"holds_place": True}, **{"expires_at": allocation.lease_end(campaign)} | changes):
        return True
    allocation.renew(task)
    return update_if(task, unturned, **changes)


def _store_answers(page: Page, sheet: Sheet, values: Values) -> None:
    for slot in sheet.slots:
        if slot.name not in values or slot.name == CHECK:
            continue
        answer = Answer(
            campaign_id=page.campaign_id,
            page_id=page.pk,
            exhibit_id=None if slot.picture is None else sheet.exhibits[slot.picture].pk,
            question=slot.question.key,
            value=values[slot.name],
            score=slot.question.score(values[slot.name]),
        )
        insert(answer)
        for start, end in parse_spans(values.get(SPANS, "")) if answer.question == HIGHLIGHT else ():
            insert(Span(answer_id=answer.pk, start=start, end=end, text=sheet.passage.text[start:end]))


def _store_check(participant: Participant, key: str, value: str, passed: bool) -> None:
    """The first answer stands, even if the page is taken back and sent again."""
    _, first = participant.checks.get_or_create(
        kind=Check.Kind.ATTENTION,
        number=participant.pages_done + 1,
        defaults={"answers": {key: value}, "passed": passed},
    )
    participant.failed_checks += first and not passed


def _patterns(sheet: Sheet, values: Values) -> list[str]:
    """For each picture, its scored answers or its spans as one string."""
    patterns = [values.get(SPANS, "")] * len(sheet.exhibits)
    for slot in sheet.slots:
        if slot.picture is not None and (slot.question.scored or slot.question.key == HIGHLIGHT):
            patterns[slot.picture] += f"/{values.get(slot.name, '')}"
    return patterns


def _add_to_totals(task: Task, page: Page, patterns: list[str]) -> None:
    """No F() is needed: `_advance` lets only one of a person's submits through at a time."""
    person = task.participant
    person.tasks_done += task.finished
    person.pages_done += 1
    person.seconds += page.seconds or 0
    person.fast_pages += page.speeding
    person.whole_paragraphs += page.whole_paragraph
    person.next_position = max(person.next_position, task.item.position + 1)
    person.last_pattern, person.pattern_streak = quality.extend_streak(
        person.last_pattern, person.pattern_streak, patterns
    )
    person.flags = quality.flags(
        person.campaign.kind,
        person.pages_done,
        person.fast_pages,
        person.pattern_streak,
        person.whole_paragraphs,
        person.failed_checks,
    )
    update_if(person, {}, **{name: getattr(person, name) for name in TOTALS})
