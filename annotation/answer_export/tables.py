"""The tables that every campaign has. docs/data-dictionary.md explains every column."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Count, Expression, IntegerField, Q, Value

from annotation.answer_export.columns import ITEM, PICTURE, answer_columns, named_alike, rater_columns, select, through
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.participants import Check
from annotation.tasks.export import ExportRows, ExportTable


def answers(campaign: Campaign, platform_ids: bool) -> ExportRows:
    columns: dict[str, str | Expression] = {"answer": "pk", **answer_columns(platform_ids)}
    columns |= {"protocol": Value(campaign.protocol), **named_alike("basis", "judgement")}
    if campaign.is_short:
        columns["position"] = Value(None, IntegerField())  # Its raters never saw one system after another.
    return select(campaign.answers.order_by("pk"), columns)


def participants(campaign: Campaign, platform_ids: bool) -> ExportRows:
    people = campaign.participants.order_by("pk").annotate(
        comprehension_tries=Count("checks", filter=Q(checks__kind=Check.Kind.COMPREHENSION)),
        attention_checks=Count("checks", filter=Q(checks__kind=Check.Kind.ATTENTION)),
    )
    columns = rater_columns(platform_ids) | named_alike(
        "exclusion_reason",
        "state",
        "platform_status",
        "consent_version",
        "consented_at",
        "started_at",
        "finished_at",
        "tasks_done",
        "pages_done",
        "seconds",
        "fast_pages",
        "whole_paragraphs",
        "comprehension_tries",
        "attention_checks",
        "failed_checks",
        "questionnaire",
    )
    selected = select(people, columns)
    keys = [question["key"] for question in campaign.questionnaire]
    header = selected.header[:-1] + [f"questionnaire_{key}" for key in keys]
    return ExportRows(header, _spread_questionnaire(selected.rows, keys))


def _spread_questionnaire(rows: Iterable[Sequence[Any]], keys: list[str]) -> Iterator[list[Any]]:
    """Replace each row's last cell, which holds all answers to the questionnaire, with one cell for each key."""
    for *cells, questionnaire in rows:
        yield cells + [questionnaire.get(key) for key in keys]


def items(campaign: Campaign, platform_ids: bool) -> ExportRows:
    columns = {
        **through("item", ITEM),
        "system": "system",
        **PICTURE,
        "model_score": "item__score",
        "title": "item__passage__title",
        "paragraph_text": "item__passage__text",
    }
    return select(ItemPicture.objects.filter(item__campaign=campaign).order_by("item__position", "pk"), columns)


ANSWERS = ExportTable("One row per answer, with its system, position, rater, times and flags.", answers)
PARTICIPANTS = ExportTable("One row per rater: consent, questionnaire, checks and totals.", participants)
ITEMS = ExportTable("One row per picture on offer, rated or not.", items)
