from dataclasses import asdict

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes, permission_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.queries import campaigns_of
from annotation.results.jobs import queue_import
from annotation.results.plan_forms import StudyPlanForm
from annotation.results.selection import ARCHIVE, FILTERS, FOCUS
from annotation.results.views import file_response, open_study
from enrich_site.access import user_of
from enrich_site.api import IsResearcher, validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.tables.fields import EncodingField

Fields = dict[str, serializers.Field]

FILTER_QUERY = [OpenApiParameter(name, str, many=True, description=option.help) for name, option in FILTERS.items()]
FOCUS_QUERY = [OpenApiParameter(name, str, description=option.help) for name, option in FOCUS.items()]
PLAN_QUERY = [
    OpenApiParameter(
        name, str if isinstance(field.initial, str) else float, description=description, default=field.initial
    )
    for name, field, description in StudyPlanForm.described_fields()
]


def _rows() -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField())


def _names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class RatingsUploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField(help_text="A zip of the paper's .jsonl files, or one such file.")
    campaign = serializers.CharField(help_text="A new name, or an earlier import's to add to it.")
    encoding = EncodingField()


@extend_schema(request=RatingsUploadSerializer, responses={202: JobSerializer}, tags=["results"])
@api_view(["POST"])
@parser_classes([MultiPartParser])
@permission_classes([IsResearcher])
def import_ratings(request: Request) -> Response:
    """Import ratings in the format that the paper released."""
    upload = validated(RatingsUploadSerializer, request.data)
    return accepted(queue_import(upload["file"], upload["campaign"], user_of(request), upload.get("encoding", "")))


SUMMARY: Fields = {
    "signature": serializers.CharField(),
    "interim": serializers.BooleanField(),
    "progress": serializers.FloatField(
        allow_null=True, help_text="The share of the planned work that is done. Null where the plain test applies."
    ),
    "size": serializers.DictField(child=serializers.IntegerField()),
    "headline": serializers.CharField(allow_null=True),
    "sentence": serializers.CharField(allow_null=True, help_text="The main result, to cite in a paper."),
    "systems": serializers.DictField(child=serializers.CharField(), help_text="What each system is, in a line."),
    "primary": serializers.DictField(allow_null=True),
    "findings": _rows(),
    "filters": serializers.DictField(child=_names(), help_text="The values that each filter takes."),
    "tables": _names(),
    "files": _names(),
}


@extend_schema(parameters=FILTER_QUERY, responses=inline_serializer("Results", SUMMARY), tags=["results"])
@api_view(["GET"])
def summary(request: Request, slug: str) -> Response:
    """The verdicts, and the names of the tables and files that these results have."""
    from annotation.results import files, verdicts
    from annotation.results.citing import main_sentence
    from annotation.results.findings import findings
    from annotation.results.headline import headline
    from annotation.results.system_lines import system_lines

    study = open_study(request, slug)
    compares = files.compares_systems(study)
    return Response(
        {
            "signature": study.signature,
            "interim": study.interim,
            "progress": study.progress,
            "size": study.size,
            "headline": str(headline(study)) if compares else None,
            "sentence": main_sentence(study) if compares else None,
            "systems": dict(system_lines(study)) if compares else {},
            "primary": verdicts.primary_result(study),
            "findings": [asdict(finding) for finding in findings(study)] if compares else [],
            "filters": {name: list(options) for name, options in study.options.items()},
            "tables": files.table_names(study),
            "files": [*files.file_names(study), ARCHIVE],
        }
    )


TABLE: Fields = {
    "title": serializers.CharField(),
    "note": serializers.CharField(),
    "signature": serializers.CharField(),
    "rows": _rows(),
}


@extend_schema(
    parameters=FILTER_QUERY + FOCUS_QUERY, responses=inline_serializer("ResultsTable", TABLE), tags=["results"]
)
@api_view(["GET"])
def table(request: Request, slug: str, name: str) -> Response:
    """One table, such as `comparison`, `agreement` or `pictures`. A statistic that is undefined is null."""
    from annotation.results.files import get_table

    study = open_study(request, slug)
    found = get_table(study, name)
    return Response({"title": found.title, "note": found.note, "signature": study.signature, "rows": found.records()})


@extend_schema(parameters=FILTER_QUERY + FOCUS_QUERY, responses={(200, "*/*"): OpenApiTypes.BINARY}, tags=["results"])
@api_view(["GET"])
def file(request: Request, slug: str, name: str) -> HttpResponseBase:
    """A table as CSV or LaTeX, a plot as SVG or PDF, `sentence.txt`, `methods.txt` or `replication.zip`."""
    return file_response(open_study(request, slug), name)


PLAN: Fields = {
    "spread": serializers.DictField(child=serializers.FloatField()),
    "question": serializers.CharField(allow_null=True),
    "chosen": serializers.DictField(allow_null=True),
    "options": _rows(),
    "proposal": serializers.DictField(allow_null=True, help_text="The cheapest design, if `runs` are given."),
}


@extend_schema(parameters=PLAN_QUERY + FILTER_QUERY, responses=inline_serializer("StudyPlan", PLAN), tags=["results"])
@api_view(["GET"])
def plan(request: Request) -> Response:
    """How many sections and raters detect a difference, and what that costs. Filters apply to the pilot."""
    from annotation.results.planner import make_plan

    form = StudyPlanForm(request.query_params.dict())
    filters = {name: request.query_params.getlist(name) for name in FILTERS}
    return Response(make_plan(form, campaigns_of(user_of(request)), filters))
