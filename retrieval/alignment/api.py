from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import user_of
from enrich_site.api import IsResearcher, validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.models import Job
from retrieval.alignment import jobs
from retrieval.alignment.downloads import analysis_csv
from retrieval.alignment.queries import analyses_of, truths_of
from retrieval.alignment.serializers import (
    AlignmentEvaluationSerializer,
    AlignSerializer,
    AnalysisSerializer,
    AnalysisSummarySerializer,
    GroundTruthSerializer,
    LanguageSerializer,
    MatchFileSerializer,
    SentenceMatchSerializer,
    SourceSerializer,
)
from retrieval.books.queries import get_book
from retrieval.models.alignment import Analysis, GroundTruth


class GroundTruthViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[GroundTruth]):
    """Sentence-image matches from your highlighting campaigns and CSV files."""

    serializer_class = GroundTruthSerializer
    permission_classes = (IsResearcher,)
    parser_classes = (MultiPartParser,)
    queryset = GroundTruth.objects.none()

    def get_queryset(self) -> QuerySet[GroundTruth]:
        return truths_of(user_of(self.request))

    @extend_schema(request=MatchFileSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Import a table of matches as a ground truth."""
        given = validated(MatchFileSerializer, request.data)
        return accepted(jobs.queue_truth_import(user=user_of(request), **given))

    @extend_schema(responses=SentenceMatchSerializer(many=True))
    @action(detail=True)
    def matches(self, request: Request, pk: str) -> Response:
        """List a ground truth's matches."""
        matches: Any = self.get_object().matches.order_by("pk")
        page = self.paginate_queryset(matches)
        return self.get_paginated_response(SentenceMatchSerializer(page, many=True).data)


class AnalysisViewSet(viewsets.ReadOnlyModelViewSet[Analysis]):
    """Alignments, evaluations and language comparisons. Each is made by a job, whose result names it."""

    permission_classes = (IsResearcher,)
    queryset = Analysis.objects.none()

    def get_queryset(self) -> QuerySet[Analysis]:
        found = analyses_of(user_of(self.request)).select_related("book")
        return found.defer("result") if self.action == "list" else found

    def get_serializer_class(self) -> type[AnalysisSummarySerializer]:
        return AnalysisSummarySerializer if self.action == "list" else AnalysisSerializer

    def _queue(self, queue: Callable[..., Job], serializer: type[SourceSerializer]) -> Response:
        user = user_of(self.request)
        options = validated(serializer, self.request.data)
        slug = options.pop("book", None)
        truth_id = options.pop("truth", None)
        source = get_book(slug) if slug else get_object_or_404(truths_of(user), pk=truth_id)
        return accepted(queue(source, user, **options))

    @extend_schema(request=AlignSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def align(self, request: Request) -> Response:
        """Find the five best sentences for each picture."""
        return self._queue(jobs.queue_guesses, AlignSerializer)

    @extend_schema(request=AlignmentEvaluationSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def evaluate(self, request: Request) -> Response:
        """Score aligners against the ground truth, or a book's citations."""
        return self._queue(jobs.queue_evaluation, AlignmentEvaluationSerializer)

    @extend_schema(request=LanguageSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def language(self, request: Request) -> Response:
        """Compare matched sentences, unmatched ones and captions."""
        return self._queue(jobs.queue_language, LanguageSerializer)

    @extend_schema(responses={(200, "text/csv"): str})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> HttpResponseBase:
        """Download an analysis as CSV."""
        return analysis_csv(self.get_object())
