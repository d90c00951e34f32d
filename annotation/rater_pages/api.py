"""A rater's tasks as JSON, for other front ends. The steps before the work are taken in the browser."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models.participants import Participant, Task
from annotation.rater_pages.layout import picture_urls
from annotation.rating import participation, saving, visits
from annotation.rating.pages import current_page, page_key
from annotation.rating.short_pages import SetsPage
from annotation.tasks.fields import QuestionField
from annotation.tasks.questions import MAX_CHOICES
from annotation.tasks.spans import MAX_SPANS, SPANS_FIELD, format_spans
from enrich_site.api import validated
from enrich_site.errors import InputError
from enrich_site.versions import StaleError

MAX_ANSWERS = 5000  # chosen values on one page


class RaterAnswersSerializer(serializers.Serializer):
    page = serializers.CharField(help_text="As given with the task.")
    answers = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True)),
        default=dict,
        help_text="Each question's name, with the values chosen for it.",
    )
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=2, max_length=2),
        default=list,
        help_text="Highlighting only: [start, end) in code points.",
    )

    def to_internal_value(self, data: Any) -> Any:
        """Sizes come first: each list's own limit would be checked only after all that it holds."""
        if isinstance(data, dict):
            _check_size(data.get("spans"), MAX_SPANS, 2, f"A page takes {MAX_SPANS} spans at most, each [start, end].")
            _check_size(data.get("answers"), MAX_ANSWERS, MAX_CHOICES, "That is more answers than a page can have.")
        return super().to_internal_value(data)


def _check_size(lists: object, most: int, longest: int, refusal: str) -> None:
    """Refuse more than `most` lists, a list longer than `longest`, or more than `MAX_ANSWERS` values in all."""
    if isinstance(lists, dict):
        lists = list(lists.values())
    if not isinstance(lists, list):
        return
    lengths = [len(each) for each in lists if isinstance(each, list)]
    if len(lists) > most or max(lengths, default=0) > longest or sum(lengths) > MAX_ANSWERS:
        raise InputError(refusal)


class RaterTaskSerializer(serializers.Serializer):
    state = serializers.CharField()
    code = serializers.CharField(help_text="Given at the end.")
    page = serializers.CharField(required=False, help_text="Absent when there is no work, as are the fields below.")
    text = serializers.CharField(required=False)
    subsections = serializers.ListField(child=serializers.DictField(), required=False)
    pictures = serializers.ListField(child=serializers.DictField(), required=False)
    questions = serializers.ListField(child=serializers.DictField(), required=False)
    sets = serializers.ListField(
        child=serializers.DictField(), required=False, help_text="The short protocol's second page."
    )


class RaterTask(APIView):
    """The token is the last part of a rater's personal link."""

    authentication_classes = ()
    permission_classes = (AllowAny,)

    @extend_schema(summary="A rater's current page", responses=RaterTaskSerializer, tags=["raters"])
    def get(self, request: Request, token: str) -> Response:
        with visits.visiting(token) as (participant, task):
            _check_steps_are_done(participant)
            task = participation.next_task(participant, task)
        return _next_page(participant, task)

    @extend_schema(
        summary="Submit a page and get the next",
        request=RaterAnswersSerializer,
        responses=RaterTaskSerializer,
        tags=["raters"],
    )
    def post(self, request: Request, token: str) -> Response:
        visits.participant_with(token)  # A stranger's body is not looked at.
        given = validated(RaterAnswersSerializer, request.data)
        posted = given["answers"] | {SPANS_FIELD: [format_spans(given["spans"])]}
        try:
            with visits.visiting(token) as (participant, task):
                saving.submit_page(participant, task, given["page"], posted)
                task = participation.next_task(participant, task)
        except StaleError as error:
            return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
        _check_steps_are_done(participant)
        return _next_page(participant, task)


def _check_steps_are_done(participant: Participant) -> None:
    if participant.finished_at is None and not participant.is_at_tasks:
        raise PermissionDenied("Open your personal link in a browser first: there are steps before the tasks.")


def _next_page(participant: Participant, task: Task | None) -> Response:
    reply: dict[str, Any] = {"state": participant.state, "code": participant.code}
    if task is None:
        return Response(reply)
    page = current_page(task)
    pictures = []
    for url, picture in zip(picture_urls(task, page), page.item_pictures, strict=True):
        pictures.append({"url": url, "subsection": picture.subsection})
    reply["page"] = page_key(task)
    reply["text"] = page.passage.text
    reply["subsections"] = page.passage.subsections
    reply["pictures"] = pictures
    reply["questions"] = [_describe(field) for field in page.fields]
    if isinstance(page, SetsPage):
        reply["sets"] = page.described_sets()
    return Response(reply)


def _describe(field: QuestionField) -> dict[str, Any]:
    question = asdict(field.question)
    del question["correct"]  # It would give the attention check away.
    return {"name": field.name, "follows_from": field.follows_from, "follows_value": field.follows_value, **question}
