"""A rater's tasks as JSON, for other front ends. The steps before the work are taken in the browser."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models.participants import Participant, Task
from annotation.rating import journey, saving
from annotation.rating.sheets import SPANS, format_spans, picture_paths, sheet_of
from enrich_site.api import validated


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


class RaterTaskSerializer(serializers.Serializer):
    state = serializers.CharField()
    code = serializers.CharField(help_text="Given at the end.")
    page = serializers.CharField(required=False, help_text="Absent when there is no work, as are the fields below.")
    text = serializers.CharField(required=False)
    subsections = serializers.ListField(child=serializers.DictField(), required=False)
    pictures = serializers.ListField(child=serializers.DictField(), required=False)
    questions = serializers.ListField(child=serializers.DictField(), required=False)


class RaterTask(APIView):
    """The token is the last part of a rater's personal link."""

    authentication_classes = ()
    permission_classes = (AllowAny,)

    @extend_schema(summary="A rater's current page", responses=RaterTaskSerializer, tags=["raters"])
    def get(self, request: Request, token: str) -> Response:
        return _next_page(*journey.find(token))

    @extend_schema(
        summary="Submit a page and get the next",
        request=RaterAnswersSerializer,
        responses=RaterTaskSerializer,
        tags=["raters"],
    )
    def post(self, request: Request, token: str) -> Response:
        participant, task = journey.find(token)
        given = validated(RaterAnswersSerializer, request.data)
        posted = given["answers"] | {SPANS: [format_spans(given["spans"])]}
        if saving.submit_page(participant, task, given["page"], posted):
            return _next_page(participant, task)
        return _next_page(*journey.find(token))


def _next_page(participant: Participant, task: Task | None) -> Response:
    if participant.finished_at is None and journey.current_step(participant) != Participant.Step.TASKS:
        raise PermissionDenied("Open your personal link in a browser first: there are steps before the tasks.")
    task = journey.next_task(participant, task)
    reply: dict[str, Any] = {"state": participant.state, "code": participant.code}
    if task:
        sheet = sheet_of(task)
        paths = picture_paths(task, sheet)
        reply |= {
            "page": saving.page_key(task),
            "text": sheet.passage.text,
            "subsections": sheet.passage.subsections,
            "pictures": [
                {"url": url, "subsection": e.subsection} for url, e in zip(paths, sheet.exhibits, strict=True)
            ],
            "questions": [
                {"name": slot.name, **{key: value for key, value in asdict(slot.question).items() if key != "correct"}}
                for slot in sheet.slots
            ],
        }
    return Response(reply)
