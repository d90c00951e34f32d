"""The judges' answers as a file of their own."""

from collections.abc import Iterator
from itertools import chain

from annotation.answer_export.files import BYTE_ORDER_MARK
from annotation.models.campaigns import Campaign
from annotation.models.judges import JudgeAnswer
from enrich_site.tables import csv_lines

FILE_NAME = "model_answers.csv"
ANSWERED_BY = "model"
LOOKUPS = {
    "judge": "section__judge__name",
    "model": "section__judge__model",
    "book": "section__book",
    "section": "section__key",
    "item": "section__item__position",
    "system": "system",
    "subsection": "picture__subsection",
    "image_position": "picture__position",
    "image": "picture__name",
    "image_sha256": "picture__image",
    "question": "question",
    "model_answer": "value",
    "model_score": "score",
    "basis": "basis",
}


def answer_lines(campaign: Campaign) -> Iterator[str]:
    """A row for each judge, system, picture and question of the finished sections."""
    answers = JudgeAnswer.objects.filter(section__judge__campaign=campaign)
    in_order = answers.order_by("section__judge", "section__position", "pk")
    rows = ((ANSWERED_BY, *row) for row in in_order.values_list(*LOOKUPS.values()).iterator())
    yield from chain([BYTE_ORDER_MARK], csv_lines(["answered_by", *LOOKUPS], rows))
