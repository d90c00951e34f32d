"""The tables that only a highlighting campaign exports. docs/data-dictionary.md explains every column."""

from collections.abc import Iterator
from typing import Any

from annotation.adjudication.verdicts import answered_pairs
from annotation.answer_export.columns import answer_columns, select, through
from annotation.models.answers import Span
from annotation.models.campaigns import Campaign
from annotation.tasks.export import ExportRows, ExportTable

MATCHES_HEADER = [
    "item",
    "book",
    "subject",
    "passage",
    "image",
    "image_sha256",
    "sentence",
    "start",
    "end",
    "sentence_text",
    "raters",
    "marked_by",
    "majority",
    "ruling",
    "matches",
    "basis",
    "complete",
]


def spans(campaign: Campaign, platform_ids: bool) -> ExportRows:
    columns = {
        "answer": "answer",
        "start": "start",
        "end": "end",
        "marked_text": "text",
        **through("answer", answer_columns(platform_ids)),
        "paragraph_text": "answer__page__task__item__passage__text",
    }
    return select(Span.objects.filter(answer__campaign=campaign).order_by("answer", "start"), columns)


def matches(campaign: Campaign, platform_ids: bool) -> ExportRows:
    return ExportRows(MATCHES_HEADER, _match_rows(campaign))


def _match_rows(campaign: Campaign) -> Iterator[list[Any]]:
    for pair in answered_pairs(campaign):
        passage = pair.item.passage
        for verdict in pair.verdicts:
            yield [
                pair.item.position,
                passage.book,
                passage.subject,
                passage.key,
                pair.picture.name,
                pair.picture.image_id,
                verdict.sentence,
                verdict.start,
                verdict.end,
                verdict.text,
                verdict.vote.raters,
                verdict.vote.marked,
                verdict.vote.matches,
                verdict.ruling,
                verdict.matches,
                verdict.basis,
                pair.complete,
            ]


TABLES = {
    "spans.csv": ExportTable("One row per marked span, with its offsets and text.", spans),
    "matches.csv": ExportTable("One row per sentence and picture: the vote, and your ruling if you made one.", matches),
}
