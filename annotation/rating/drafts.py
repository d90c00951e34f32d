"""A page's unsent answers. A browser sends only what was changed in it, so no other tab's answers are lost.

A change is a field with its new values; a field that is absent stays as it is. Ticks and marked words
are merged one by one: `touched.NAME` lists the choices, or the starts of the words, that were changed.
"""

from collections.abc import Sequence

from annotation.models.participants import Task
from annotation.rating import allocation
from annotation.rating.sheets import HIGHLIGHT_FIELD, SPANS, Posted, Sheet, Values, format_spans, parse_spans
from annotation.tasks import spans
from annotation.tasks.questions import FLAG, SEPARATOR
from enrich_site.errors import InputError

TOUCHED = "touched."


def save_draft(task: Task, sheet: Sheet, sequence: int, posted: Posted) -> None:
    """Merge the changes into the task's draft. Of two changes to one answer, that with the higher `sequence` stands."""
    changed_names = [name for name in sheet.field_names if name in posted]
    newer_names = [name for name in changed_names if sequence > task.draft_changes.get(name, 0)]
    if not newer_names:
        return
    overtaken_names = set(changed_names) - set(newer_names)
    changes = {name: values for name, values in posted.items() if name not in overtaken_names}
    fields = with_changes(sheet, task.draft, changes)
    if any(fields.get(SPANS, ())):
        fields.pop(HIGHLIGHT_FIELD, None)  # Another tab's "nothing here" erases no marks.
    draft = sheet.read(fields)
    sequences = task.draft_changes | dict.fromkeys(newer_names, sequence)
    _check_order_of_passes(sheet, draft, set(sequences))

    if draft != task.draft:
        allocation.renew(task)
        task.draft_sequence = max(task.draft_sequence, sequence)
    task.draft = draft
    task.draft_changes = sequences
    task.save(update_fields=["draft", "draft_changes", "draft_sequence", "expires_at"])


def as_fields(sheet: Sheet, values: Values) -> dict[str, list[str]]:
    """Stored answers as a form would send them."""
    multiple = {slot.name for slot in sheet.slots if slot.question.kind == "multiple"}
    return {name: value.split(SEPARATOR) if name in multiple else [value] for name, value in values.items()}


def with_changes(sheet: Sheet, values: Values, changes: Posted) -> dict[str, list[str]]:
    """The form's fields after `changes` are made to the stored `values`."""
    fields = as_fields(sheet, values)
    for name in sheet.field_names:
        if name not in changes:
            continue
        old = fields.get(name, [])
        new = list(changes[name])
        touched = set(changes.get(TOUCHED + name, ()))
        if not touched:
            fields[name] = new
        elif name == SPANS:
            fields[name] = [_merge_marks(sheet.passage.text, old, new, touched)]
        else:
            kept = [choice for choice in old if choice not in touched]
            ticked = [choice for choice in new if choice in touched]
            fields[name] = kept + ticked
    return fields


def _merge_marks(text: str, old: Sequence[str], new: Sequence[str], touched_starts: set[str]) -> str:
    words = spans.words(text)
    was_marked = spans.touched(words, parse_spans(",".join(old)))
    is_marked = spans.touched(words, parse_spans(",".join(new)))
    merged = []
    for index, (start, _) in enumerate(words):
        merged.append(is_marked[index] if str(start) in touched_starts else was_marked[index])
    return format_spans(spans.stretches(words, merged))


def _check_order_of_passes(sheet: Sheet, draft: Values, ever_changed: set[str]) -> None:
    """The second pass opens once the first is complete. Taking a first answer back later does not undo it."""
    in_second_pass = any(slot.name in draft for slot in sheet.slots if slot.question.scope == "global")
    if not in_second_pass:
        return
    for slot in sheet.missing(draft, "local"):
        if slot.name not in ever_changed and f"{slot.picture}.{FLAG}" not in ever_changed:
            raise InputError("Finish the first pass before the questions on the whole section.")
