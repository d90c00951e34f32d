from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action, api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.models.runs import Run
from assignment.runs.compare import listed_runs, side_by_side
from assignment.runs.jobs import queue_runs
from assignment.runs.plan import Plan
from assignment.runs.serializers import (
    ColumnSerializer,
    PlacementSerializer,
    PlanSerializer,
    RunSerializer,
    RunUploadSerializer,
    UploadedRunSerializer,
)
from assignment.runs.store import delete_run, run_csv
from assignment.runs.uploads import import_run
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404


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
        """List a run's pictures in reading order."""
        placements: Any = self.get_object().placements.select_related("subsection", "paragraph")
        page = self.paginate_queryset(placements) or []
        return self.get_paginated_response(PlacementSerializer(page, many=True).data)

    @extend_schema(responses={(200, "text/csv"): str})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> HttpResponseBase:
        """Download a run as CSV."""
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
