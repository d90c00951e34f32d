"""Storing a submitted page. A submit can arrive late, twice, or from a tab that is out of date.

`page` is what the rater saw (a `TaskPage`), and `stored` is its row (a `Page`). The caller holds the campaign's lock.
"""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation, drafts, short_rows
from annotation.rating.pages import current_page, is_on_screen, page_key, pages_per_task
from annotation.rating.short_pages import PicturesPage, ShortPage
from annotation.tasks import quality
from annotation.tasks.fields import FieldValues, FormData
from annotation.tasks.kind import kind_of
from annotation.tasks.page import CHECK_FIELD, TaskPage
from enrich_site.errors import InputError
from enrich_site.versions import StaleError

PARTICIPANT_TOTALS = (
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
TASK_PROGRESS = (
    "draft",
    "draft_changes",
    "draft_sequence",
    "sent_pages",
    "finished",
    "expires_at",
    "position",
    "shown_at",
)
MOVED_ON = gettext_lazy("Your work has moved on since this page was opened. Nothing more can be saved on it.")
SENT_BEFORE = gettext_lazy("This page was sent before, so your change was not saved.")


def submit_page(participant: Participant, task: Task | None, key: str, posted: FormData) -> bool:
    """Store the draft of the page named by `key`, with the `posted` changes, and move `task` on.

    Returns False if just these answers were stored before, which is no error.
    """
    if task is None or not is_on_screen(task, key):
        _check_sent_before(participant, task, key, posted)
        return False

    page = current_page(task)
    form_data = drafts.with_changes(page, task.draft, posted)
    values = page.read_complete(form_data)

    stored = _new_page(task, page, values)
    is_last = _is_last_page(task, page)
    if isinstance(page, ShortPage):
        short_rows.keep_page(task, stored, values)
        if is_last:
            short_rows.store_task(task, page.section)
    else:
        stored.save()
        _store_answers(stored, page, values)
    _store_attention_check(participant, page, values)
    _turn_page(task, is_last)
    _add_to_totals(task, stored, page.answer_patterns(values))
    if task.finished:
        kind_of(participant.campaign).follow_progress(participant.campaign)
    return True


def _is_last_page(task: Task, page: TaskPage) -> bool:
    if isinstance(page, PicturesPage):
        return not page.section.plan.set_fields
    return task.position == pages_per_task(task.participant.campaign)


def _new_page(task: Task, page: TaskPage, values: FieldValues) -> Page:
    """Unsaved, because the short protocol stores other pages than it shows."""
    now = timezone.now()
    seconds = (now - (task.shown_at or now)).total_seconds()
    # The later pages of a task show the same text again.
    words_to_read = page.words_to_read() if task.position == 1 else 0
    return Page(
        campaign_id=task.participant.campaign_id,
        task=task,
        system=page.system,
        position=task.position,
        started_at=task.shown_at,
        submitted_at=now,
        seconds=seconds,
        speeding=quality.too_fast(seconds, len(values), words_to_read),
        whole_paragraph=page.marks_whole_paragraph(values),
        guess_shown=bool(page.guess),
    )


def _store_answers(stored: Page, page: TaskPage, values: FieldValues) -> None:
    answers = []
    for field in page.fields:
        if field.name not in values or field.name == CHECK_FIELD:
            continue
        value = values[field.name]
        answer = Answer(
            campaign_id=stored.campaign_id,
            page=stored,
            item_picture=None if field.picture is None else page.item_pictures[field.picture],
            question=field.question.key,
            value=value,
            score=field.question.score(value),
        )
        answers.append(answer)
    for answer in Answer.objects.bulk_create(answers):
        page.store_details(answer, values)


def _store_attention_check(participant: Participant, page: TaskPage, values: FieldValues) -> None:
    """The first answer stands, even if the page is taken back and sent again."""
    if page.check is None:
        return
    given = values[CHECK_FIELD]
    passed = page.check.passes(given)
    _, is_first = participant.checks.get_or_create(
        kind=Check.Kind.ATTENTION,
        number=participant.pages_done + 1,
        defaults={"answers": {page.check.key: given}, "passed": passed},
    )
    if is_first and not passed:
        participant.failed_checks += 1  # `_add_to_totals` saves it.


def _turn_page(task: Task, is_last: bool) -> None:
    """Clear the draft, and go to the task's next page or finish the task."""
    allocation.renew(task)
    task.draft = {}
    task.draft_changes = {}
    task.draft_sequence = 0
    if is_last:
        task.finished = True
        task.expires_at = None
    else:
        task.position += 1
        task.shown_at = timezone.now()
    task.save(update_fields=TASK_PROGRESS)


def _add_to_totals(task: Task, stored: Page, patterns: list[str]) -> None:
    participant = task.participant
    participant.pages_done += 1
    participant.seconds += stored.seconds or 0
    if task.finished:
        participant.tasks_done += 1
    if stored.speeding:
        participant.fast_pages += 1
    if stored.whole_paragraph:
        participant.whole_paragraphs += 1
    participant.next_position = max(participant.next_position, task.item.position + 1)

    quality.extend_streak(participant, patterns)
    participant.flags = quality.flags_of(participant, kind_of(participant.campaign).identical_run)
    participant.save(update_fields=PARTICIPANT_TOTALS)


# A page that is sent again


def _check_sent_before(participant: Participant, task: Task | None, key: str, posted: FormData) -> None:
    """Return only if the page named by `key` is stored, and `posted` would change nothing on it."""
    sent = _sent_page(participant, key)
    if sent is None:
        was_shown = task is not None and task.shown_at is not None and key == page_key(task)
        if was_shown:
            raise StaleError(MOVED_ON)
        raise InputError(gettext("This page is not part of your work. Please reload."))

    page, stored_values = sent
    sent_values = page.read(drafts.with_changes(page, stored_values, posted))
    if page.without_implied(sent_values) != stored_values:
        raise StaleError(SENT_BEFORE)


def _sent_page(participant: Participant, key: str) -> tuple[TaskPage, FieldValues] | None:
    """The page named by `key` and its answers, if this person has sent it."""
    task_id, _, position = key.partition(".")
    if not (task_id.isdecimal() and position.isdecimal() and len(key) < 20):
        return None
    task = participant.tasks.select_related("item__passage").filter(pk=int(task_id)).first()
    if task is None:
        return None
    task.position = int(position)

    if participant.campaign.is_short:
        if not 1 <= task.position <= len(task.sent_pages):
            return None
        return _page_without_check(task), task.sent_pages[task.position - 1]["values"]
    stored = task.pages.filter(position=task.position).first()
    if stored is None:
        return None
    page = _page_without_check(task)
    return page, _stored_values(stored, page)


def _page_without_check(task: Task) -> TaskPage:
    """The first answer to an attention check stands, whatever is sent later."""
    page = current_page(task)
    page.check = None
    return page


def _stored_values(stored: Page, page: TaskPage) -> FieldValues:
    """A submitted page's answers, under the names of their fields."""
    prefixes: dict[int | None, str] = {None: "page"}
    for index, picture in enumerate(page.item_pictures):
        prefixes[picture.pk] = str(index)
    values = {}
    for picture_id, question, value in stored.answers.values_list("item_picture", "question", "value"):
        values[f"{prefixes[picture_id]}.{question}"] = value
    return values | page.stored_details(stored)


# Taking a page back


def can_take_back(task: Task) -> bool:
    """Whether the rater may reopen the page before this task's."""
    participant = task.participant
    campaign = participant.campaign
    is_running = campaign.state != Campaign.State.CLOSED
    return kind_of(campaign).can_take_back and is_running and participant.pages_done > 0


def take_back(task: Task | None, key: str) -> None:
    """Give up the task on screen and reopen the one before it, with its answers as a draft."""
    if task is None or not is_on_screen(task, key) or not can_take_back(task):
        return
    allocation.give_up(task)
    reopen_last_page(task.participant)


def reopen_last_page(participant: Participant) -> None:
    """Turn the person's last page back into a draft. They must have no unfinished task."""
    stored = Page.objects.filter(task__participant=participant).select_related("task").latest("pk")
    _reopen(stored, participant)
    _remove_from_totals(stored, participant)
    stored.delete()
    participant.campaign.mark_changed()


def _reopen(stored: Page, participant: Participant) -> None:
    task = stored.task
    task.participant = participant
    task.finished = False
    task.draft = _stored_values(stored, current_page(task))
    task.draft_sequence = 1
    task.shown_at = timezone.now() - timedelta(seconds=stored.seconds or 0)  # The time spent so far still counts.
    task.expires_at = allocation.lease_end(participant.campaign) if task.holds_place else None
    task.save()


def _remove_from_totals(stored: Page, participant: Participant) -> None:
    participant.tasks_done -= 1
    participant.pages_done -= 1
    participant.seconds -= stored.seconds or 0
    if stored.speeding:
        participant.fast_pages -= 1
    participant.pattern_streak = max(participant.pattern_streak - 1, 0)
    participant.save(update_fields=PARTICIPANT_TOTALS)
