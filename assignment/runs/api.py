from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action, api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method, System
from assignment.runs.compare import listed_runs, side_by_side
from assignment.runs.jobs import queue_runs
from assignment.runs.plan import SYSTEMS, Budget, Plan, Scope, TextUnit
from assignment.runs.store import delete_run, run_csv
from assignment.runs.uploads import import_run
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.tables.fields import EncodingField
from retrieval.books.queries import book_or_404
from retrieval.ranking.api import BankChoiceSerializer


class SystemSerializer(serializers.ModelSerializer[System]):
    class Meta:
        model = System
        fields = ("id", *System.IDENTITY)


class RunSerializer(serializers.ModelSerializer[Run]):
    system = serializers.ChoiceField(Method.choices, source="system.method")
    identity = SystemSerializer(source="system", help_text="Runs with the same `id` here are of one system.")
    book = serializers.SlugField(source="book.slug")
    revision = serializers.IntegerField(source="book.revision")

    class Meta:
        model = Run
        fields = ("id", "book", "revision", "system", "identity", "label", "parameters", "signature", "created")


class PlacementSerializer(serializers.ModelSerializer[Placement]):
    subsection = serializers.CharField(source="subsection.key")
    paragraph = serializers.IntegerField(source="place", help_text="How many paragraphs stand before it.")

    class Meta:
        model = Placement
        fields = ("subsection", "position", "paragraph", "image", "name", "score", "concepts")


class ColumnSerializer(serializers.Serializer):
    run = RunSerializer()
    placements = PlacementSerializer(many=True)
    coverage = serializers.IntegerField(allow_null=True)
    redundancy = serializers.IntegerField(allow_null=True)
    repeats = serializers.IntegerField()


class ScoringSerializer(BankChoiceSerializer):
    quick = serializers.BooleanField(required=False, help_text="Use the quick setting of enrich.")


class PlanSerializer(ScoringSerializer):
    systems = serializers.ListField(child=serializers.ChoiceField([one.value for one in SYSTEMS]), required=False)
    sections = serializers.ListField(child=serializers.CharField(), required=False, help_text="Ids; all if empty.")
    budget = serializers.ChoiceField(Budget.choices, required=False)
    per_subsection = serializers.IntegerField(required=False)
    unit = serializers.ChoiceField(TextUnit.choices, required=False)
    scope = serializers.ChoiceField(Scope.choices, required=False)
    beta = serializers.FloatField(required=False)
    tau = serializers.FloatField(required=False)
    encoder = serializers.CharField(required=False)


class RunUploadSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=100)  # type: ignore[assignment]
    file = serializers.FileField(
        help_text="CSV or .xlsx: subsection, image, and optionally position, paragraph, score, sha256."
    )
    encoding = EncodingField()


class UploadedRunSerializer(RunSerializer):
    notes = serializers.SerializerMethodField(help_text="What was in the file and was not used.")

    class Meta:
        model = Run
        fields = (*RunSerializer.Meta.fields, "notes")

    def get_notes(self, run: Run) -> list[str]:
        return self.context["notes"]


@extend_schema_view(list=extend_schema(parameters=[OpenApiParameter("book", description="A book's slug.")]))
class RunViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Run]):
    serializer_class = RunSerializer
    queryset = Run.objects.none()

    def get_queryset(self) -> QuerySet[Run]:
        slug = self.request.query_params.get("book")
        return listed_runs().filter(book__slug=slug) if slug else listed_runs()

    def perform_destroy(self, run: Run) -> None:
        delete_run(run, user_of(self.request))

    @extend_schema(responses=PlacementSerializer(many=True))
    @action(detail=True)
    def placements(self, request: Request, pk: str) -> Response:
        placements: Any = self.get_object().placements.select_related("subsection", "paragraph")
        return self.get_paginated_response(
            PlacementSerializer(self.paginate_queryset(placements) or [], many=True).data
        )

    @extend_schema(responses={(200, "text/csv"): str})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> HttpResponseBase:
        return run_csv(self.get_object())


@extend_schema(request=PlanSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def start(request: Request, slug: str) -> Response:
    """Start a run for each system. The finished job's result lists their ids under `runs`."""
    plan = Plan(**validated(PlanSerializer, request.data))
    return accepted(queue_runs(book_or_404(slug), plan, user_of(request)))


@extend_schema(request=RunUploadSerializer, responses={201: UploadedRunSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, slug: str) -> Response:
    """Add an outside system's assignment as a run."""
    given = validated(RunUploadSerializer, request.data)
    run, notes = import_run(book_or_404(slug), user=user_of(request), **given)
    return Response(UploadedRunSerializer(run, context={"notes": notes}).data, status.HTTP_201_CREATED)


@extend_schema(
    parameters=[OpenApiParameter("section", required=True, description="The section's id in the source.")],
    responses=ColumnSerializer(many=True),
)
@api_view(["GET"])
def compare(request: Request, slug: str) -> Response:
    """The newest run of each name on one section."""
    section = get_object_or_404(book_or_404(slug).sections, key=request.query_params.get("section", ""))
    return Response(ColumnSerializer(side_by_side(section), many=True).data)
