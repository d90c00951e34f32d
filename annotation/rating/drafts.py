"""A page's unsent answers. A browser sends only what was changed in it, so no other tab's answers are lost.

A change is a field with its new values; a field that is absent stays as it is. Ticks and marked words
are merged one by one: `touched.NAME` lists the choices, or the starts of the words, that were changed.
"""

from django.utils.translation import gettext

from annotation.models.participants import Task
from annotation.rating import allocation
from annotation.tasks.fields import FieldValues, FormData
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import FLAG, SEPARATOR
from enrich_site.errors import InputError

TOUCHED = "touched."


def save_draft(task: Task, page: TaskPage, sequence: int, posted: FormData) -> None:
    """Merge the changes into the task's draft. Of two changes to one answer, that with the higher `sequence` stands."""
    changed_names = [name for name in page.field_names if name in posted]
    newer_names = [name for name in changed_names if sequence > task.draft_changes.get(name, 0)]
    if not newer_names:
        return
    overtaken_names = set(changed_names) - set(newer_names)
    changes = {name: values for name, values in posted.items() if name not in overtaken_names}
    merged = with_changes(page, task.draft, changes)
    page.drop_contradictions(merged)
    draft = page.read(merged)
    sequences = task.draft_changes | dict.fromkeys(newer_names, sequence)
    _check_order_of_passes(page, draft, set(sequences))

    if draft != task.draft:
        allocation.renew(task)
        task.draft_sequence = max(task.draft_sequence, sequence)
    task.draft = draft
    task.draft_changes = sequences
    task.save(update_fields=["draft", "draft_changes", "draft_sequence", "expires_at"])


def as_form_data(page: TaskPage, values: FieldValues) -> dict[str, list[str]]:
    """Stored answers as a form would send them."""
    with_several_choices = {field.name for field in page.fields if field.question.kind == "multiple"}
    form_data = {}
    for name, value in values.items():
        form_data[name] = value.split(SEPARATOR) if name in with_several_choices else [value]
    return form_data


def with_changes(page: TaskPage, values: FieldValues, changes: FormData) -> dict[str, list[str]]:
    """The form's data after `changes` are made to the stored `values`."""
    form_data = as_form_data(page, values)
    for name in page.field_names:
        if name not in changes:
            continue
        new = list(changes[name])
        touched = set(changes.get(TOUCHED + name, ()))
        if touched:
            form_data[name] = page.merge_field(name, form_data.get(name, []), new, touched)
        else:
            form_data[name] = new
    return form_data


def _check_order_of_passes(page: TaskPage, draft: FieldValues, ever_changed: set[str]) -> None:
    """The second pass opens once the first is complete. Taking a first answer back later does not undo it."""
    in_second_pass = any(field.name in draft for field in page.fields if field.question.scope == "global")
    if not in_second_pass:
        return
    for field in page.missing(draft):
        was_dealt_with = field.name in ever_changed or f"{field.picture}.{FLAG}" in ever_changed
        if field.question.scope == "local" and not was_dealt_with:
            raise InputError(gettext("Finish the first pass before the questions on the whole section."))
