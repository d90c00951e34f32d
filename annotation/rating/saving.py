"""Storing a submitted page. A submit can arrive late, twice, or from a tab that is out of date.

The caller holds the campaign's lock.
"""

from datetime import timedelta

from django.utils import timezone

from annotation.models.answers import Answer, Page, Span
from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation, drafts, quality
from annotation.rating.sheets import (
    CHECK,
    SPANS,
    Posted,
    Sheet,
    Values,
    format_spans,
    pages_per_task,
    parse_spans,
    sheet_of,
)
from annotation.tasks.questions import HIGHLIGHT
from annotation.tasks.spans import is_whole_paragraph
from enrich_site.errors import InputError
from enrich_site.versions import StaleError

TOTALS = (
    "tasks_done",
    "pages_done",
    "seconds",
    "fast_pages",
    "whole_paragraphs",
    "failed_checks",
    "last_pattern",
    "pattern_streak",
    "flags",
    "next_position",
)
MOVED_ON = "Your work has moved on since this page was opened. Nothing more can be saved on it."
SENT_BEFORE = "This page was sent before, so your change was not saved."


def page_key(task: Task) -> str:
    """Sent with each form, so that it can never be taken for the answers to a later page."""
    return f"{task.pk}.{task.position}"


def is_on_screen(task: Task, key: str) -> bool:
    """Whether `key` names the page that this task's rater is working on."""
    is_working = task.participant.state == Participant.State.ACTIVE
    return is_working and task.shown_at is not None and key == page_key(task)


def submit_page(participant: Participant, task: Task | None, key: str, posted: Posted) -> bool:
    """Store the page's draft with the `posted` changes, and move `task` on.

    Returns False if just these answers were stored before, which is no error.
    """
    if task is None or not is_on_screen(task, key):
        _check_sent_before(participant, task, key, posted)
        return False

    sheet = sheet_of(task)
    values = sheet.read_complete(drafts.with_changes(sheet, task.draft, posted))
    page = _store_page(task, sheet, values)
    _store_answers(page, sheet, values)
    _store_check(participant, sheet, values)
    _turn_page(task)
    _add_to_totals(task, page, _patterns(sheet, values))
    return True


def can_take_back(task: Task) -> bool:
    """In screening one slip sends a page, so the last one can be reopened."""
    participant = task.participant
    campaign = participant.campaign
    is_screening = campaign.kind == Campaign.Kind.SCREENING
    return is_screening and campaign.state != Campaign.State.CLOSED and participant.pages_done > 0


def take_back(task: Task | None, key: str) -> None:
    """Reopen the pair before the one on screen, with its answers as a draft."""
    if task is None or not is_on_screen(task, key) or not can_take_back(task):
        return
    participant = task.participant
    campaign = participant.campaign
    page = Page.objects.filter(task__participant=participant).select_related("task").latest("pk")
    seconds = page.seconds or 0
    allocation.give_up(task)

    reopened = page.task
    reopened.participant = participant
    reopened.finished = False
    reopened.draft = _stored_values(page, sheet_of(reopened))
    reopened.draft_sequence = 1
    reopened.shown_at = timezone.now() - timedelta(seconds=seconds)
    reopened.expires_at = allocation.lease_end(campaign) if reopened.holds_place else None
    reopened.save()

    participant.tasks_done -= 1
    participant.pages_done -= 1
    participant.seconds -= seconds
    participant.fast_pages -= page.speeding
    participant.pattern_streak = max(participant.pattern_streak - 1, 0)
    participant.save(update_fields=TOTALS)
    page.delete()
    campaign.mark_changed()


def _check_sent_before(participant: Participant, task: Task | None, key: str, posted: Posted) -> None:
    """Return only if the page named by `key` is stored, and `posted` would change nothing on it."""
    page = _submitted_page(participant, key)
    if page is None and task and task.shown_at and key == page_key(task):
        raise StaleError(MOVED_ON)
    if page is None:
        raise InputError("This page is not part of your work. Please reload.")

    as_it_was = page.task
    as_it_was.participant = participant
    as_it_was.position = page.position
    sheet = sheet_of(as_it_was)
    sheet.check = None  # Its first answer stands, whatever is sent later.
    stored = _stored_values(page, sheet)
    if sheet.read(drafts.with_changes(sheet, stored, posted)) != stored:
        raise StaleError(SENT_BEFORE)


def _submitted_page(participant: Participant, key: str) -> Page | None:
    task_id, _, position = key.partition(".")
    if not (task_id.isdecimal() and position.isdecimal() and len(key) < 20):
        return None
    pages = Page.objects.filter(task__participant=participant, task=int(task_id), position=int(position))
    return pages.select_related("task__item__passage").first()


def _stored_values(page: Page, sheet: Sheet) -> Values:
    """A submitted page's answers, under the names of their fields."""
    prefixes: dict[int | None, str] = {
        item_picture.pk: str(number) for number, item_picture in enumerate(sheet.item_pictures)
    }
    prefixes[None] = "page"
    values = {}
    for item_picture_id, question, value in page.answers.values_list("item_picture", "question", "value"):
        values[f"{prefixes[item_picture_id]}.{question}"] = value
    marks = Span.objects.filter(answer__page=page).order_by("start").values_list("start", "end")
    if marks:
        values[SPANS] = format_spans(list(marks))
    return values


def _store_page(task: Task, sheet: Sheet, values: Values) -> Page:
    now = timezone.now()
    passage = sheet.passage
    seconds = (now - (task.shown_at or now)).total_seconds()

    # A section is read once, and a screener is asked for no more than a glance.
    words_to_read = 0
    if task.position == 1 and sheet.kind != Campaign.Kind.SCREENING:
        text = " ".join([passage.text, *(part["html"] for part in passage.subsections)])
        words_to_read = quality.count_words(text)

    marks = parse_spans(values.get(SPANS, ""))
    return Page.objects.create(
        campaign_id=task.participant.campaign_id,
        task=task,
        system=sheet.system,
        position=task.position,
        started_at=task.shown_at,
        submitted_at=now,
        seconds=seconds,
        speeding=quality.too_fast(seconds, len(values), words_to_read),
        whole_paragraph=is_whole_paragraph(passage.text, passage.sentences, marks),
        guess_shown=bool(sheet.guess),
    )


def _store_answers(page: Page, sheet: Sheet, values: Values) -> None:
    for slot in sheet.slots:
        if slot.name not in values or slot.name == CHECK:
            continue
        value = values[slot.name]
        answer = Answer.objects.create(
            campaign_id=page.campaign_id,
            page=page,
            item_picture=None if slot.picture is None else sheet.item_pictures[slot.picture],
            question=slot.question.key,
            value=value,
            score=slot.question.score(value),
        )
        if answer.question == HIGHLIGHT:
            for start, end in parse_spans(values.get(SPANS, "")):
                Span.objects.create(answer=answer, start=start, end=end, text=sheet.passage.text[start:end])


def _store_check(participant: Participant, sheet: Sheet, values: Values) -> None:
    """The first answer stands, even if the page is taken back and sent again."""
    if sheet.check is None:
        return
    passed = sheet.check.passes(values[CHECK])
    _, is_first = participant.checks.get_or_create(
        kind=Check.Kind.ATTENTION,
        number=participant.pages_done + 1,
        defaults={"answers": {sheet.check.key: values[CHECK]}, "passed": passed},
    )
    if is_first and not passed:
        participant.failed_checks += 1


def _turn_page(task: Task) -> None:
    allocation.renew(task)
    task.draft = {}
    task.draft_changes = {}
    task.draft_sequence = 0
    if task.position == pages_per_task(task.participant.campaign):
        task.finished = True
        task.expires_at = None
    else:
        task.position += 1
        task.shown_at = timezone.now()
    task.save(
        update_fields=["draft", "draft_changes", "draft_sequence", "finished", "expires_at", "position", "shown_at"]
    )


def _patterns(sheet: Sheet, values: Values) -> list[str]:
    """For each picture, its scored answers or its spans as one string."""
    patterns = [values.get(SPANS, "")] * len(sheet.item_pictures)
    for slot in sheet.slots:
        if slot.picture is not None and (slot.question.scored or slot.question.key == HIGHLIGHT):
            patterns[slot.picture] += f"/{values.get(slot.name, '')}"
    return patterns


def _add_to_totals(task: Task, page: Page, patterns: list[str]) -> None:
    participant = task.participant
    participant.tasks_done += task.finished
    participant.pages_done += 1
    participant.seconds += page.seconds or 0
    participant.fast_pages += page.speeding
    participant.whole_paragraphs += page.whole_paragraph
    participant.next_position = max(participant.next_position, task.item.position + 1)
    participant.last_pattern, participant.pattern_streak = quality.extend_streak(
        participant.last_pattern, participant.pattern_streak, patterns
    )
    participant.flags = quality.flags(
        participant.campaign.kind,
        participant.pages_done,
        participant.fast_pages,
        participant.pattern_streak,
        participant.whole_paragraphs,
        participant.failed_checks,
    )
    participant.save(update_fields=TOTALS)
