"""A campaign's tables. docs/data-dictionary.md explains every column.

Rows are read in chunks from one query, so memory stays flat and a table is one moment's state.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Func, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Left, Replace

from annotation.adjudication.verdicts import pairs_of
from annotation.models.answers import Span
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.participants import Check
from annotation.tasks.questions import SEPARATOR


class Table(NamedTuple):
    header: list[str]
    rows: Iterable[Sequence[Any]]


def _through(relation: str, columns: Mapping[str, str]) -> dict[str, str]:
    return {name: f"{relation}__{lookup}" for name, lookup in columns.items()}


def _named(*fields: str) -> dict[str, str]:
    return {field: field for field in fields}


def _select(rows: QuerySet[Any], columns: Mapping[str, str]) -> Table:
    return Table(list(columns), rows.values_list(*map(_cell, columns.values())).iterator())


def _cell(lookup: str) -> str | Func:
    """The database writes times and lists as text, which spares parsing them only to write them again."""
    if lookup.endswith("_at"):  # UTC, in the one spelling that Excel, pandas and R all read
        return Left(Cast(lookup, TextField()), len("2000-01-01 00:00:00"), output_field=TextField())
    if lookup.endswith("flags"):
        text: Func = Cast(lookup, TextField())
        for json, plain in (('", "', SEPARATOR), ('"', ""), ("[", ""), ("]", "")):
            text = Replace(text, Value(json), Value(plain), output_field=TextField())
        return text
    return lookup


ITEM = {"item": "position", **_through("passage", {"book": "book", "subject": "subject", "passage": "key"})}
PICTURE = {"subsection": "subsection", "image": "name", "image_sha256": "image", "image_position": "position"}
RATER = {"rater": "pseudonym", "group": "group", "excluded": "excluded", "rater_flags": "flags"}
PLATFORM_IDS = {"platform_id": "external_id", "platform_submission": "session_id"}


def _answer_columns(platform_ids: bool) -> dict[str, str]:
    return {
        **_through("page__task__item", ITEM),
        **_through("page", _named("system", "position")),
        **_through("item_picture", PICTURE),
        **_named("question", "value", "score"),
        **_through("page__task__participant", RATER | PLATFORM_IDS if platform_ids else RATER),
        **_through("page", _named("started_at", "submitted_at", "seconds")),
        **_through("page__task", {"counted": "holds_place", "surplus": "surplus"}),
        **_through("page", _named("repeated", "speeding", "whole_paragraph", "guess_shown")),
    }


def answers(campaign: Campaign, platform_ids: bool) -> Table:
    return _select(campaign.answers.order_by("pk"), {"answer": "pk", **_answer_columns(platform_ids)})


def spans(campaign: Campaign, platform_ids: bool) -> Table:
    columns = {
        **_named("answer", "start", "end"),
        "marked_text": "text",
        **_through("answer", _answer_columns(platform_ids)),
        "paragraph_text": "answer__page__task__item__passage__text",
    }
    return _select(Span.objects.filter(answer__campaign=campaign).order_by("answer", "start"), columns)


def matches(campaign: Campaign, platform_ids: bool) -> Table:
    header = [*ITEM, "image", "image_sha256", "sentence", "start", "end", "sentence_text"]
    header += ["raters", "marked_by", "majority", "ruling", "matches", "basis", "complete"]
    rows = (
        (
            *(pair.item.position, pair.item.passage.book, pair.item.passage.subject, pair.item.passage.key),
            *(
                pair.item_picture.name,
                pair.item_picture.image_id,
                verdict.sentence,
                verdict.start,
                verdict.end,
                verdict.text,
            ),
            *(verdict.vote.raters, verdict.vote.marked, verdict.vote.matches, verdict.ruling),
            *(verdict.matches, verdict.basis, pair.complete),
        )
        for pair in pairs_of(campaign)
        for verdict in pair.verdicts
    )
    return Table(header, rows)


def participants(campaign: Campaign, platform_ids: bool) -> Table:
    people = campaign.participants.order_by("pk").annotate(
        comprehension_tries=Count("checks", filter=Q(checks__kind=Check.Kind.COMPREHENSION)),
        attention_checks=Count("checks", filter=Q(checks__kind=Check.Kind.ATTENTION)),
    )
    columns = {
        **(RATER | PLATFORM_IDS if platform_ids else RATER),
        **_named("exclusion_reason", "state", "platform_status", "consent_version", "consented_at"),
        **_named("started_at", "finished_at", "tasks_done", "pages_done", "seconds", "fast_pages"),
        **_named("whole_paragraphs", "comprehension_tries", "attention_checks", "failed_checks", "questionnaire"),
    }
    header, rows = _select(people, columns)
    keys = [question["key"] for question in campaign.questionnaire]
    return Table(
        [*header[:-1], *(f"questionnaire_{key}" for key in keys)],
        ((*row, *map(questionnaire.get, keys)) for *row, questionnaire in rows),
    )


def items(campaign: Campaign, platform_ids: bool) -> Table:
    columns = {
        **_through("item", ITEM),
        "system": "system",
        **PICTURE,
        **_through("item", {"model_score": "score", "title": "passage__title", "paragraph_text": "passage__text"}),
    }
    return _select(ItemPicture.objects.filter(item__campaign=campaign).order_by("item__position", "pk"), columns)


TABLES: dict[str, tuple[Callable[[Campaign, bool], Table], str]] = {
    "answers": (answers, "One row per answer, with its system, position, rater, times and flags."),
    "spans": (spans, "One row per marked span, with its offsets and text."),
    "matches": (matches, "One row per sentence and picture: the vote, and your ruling if you made one."),
    "participants": (participants, "One row per rater: consent, questionnaire, checks and totals."),
    "items": (items, "One row per picture on offer, rated or not."),
}
