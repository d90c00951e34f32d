from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import IsResearcher, user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.tables.fields import EncodingField
from retrieval.alignment import analyses, jobs, views
from retrieval.alignment.methods import DEFAULT_METHOD, METHODS, USUAL_METHODS
from retrieval.books.queries import get_book
from retrieval.models.alignment import Analysis, GroundTruth, Match
from retrieval.models.images import ORIGINAL_CAPTIONS


class GroundTruthSerializer(serializers.ModelSerializer[GroundTruth]):
    class Meta:
        model = GroundTruth
        fields = ("id", "name", "updated")


class SentenceMatchSerializer(serializers.ModelSerializer[Match]):
    class Meta:
        model = Match
        fields = ("article", "paragraph", "position", "text", "image", "caption", "matched")


class MatchFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(
        help_text="CSV or .xlsx: article, sentence, image; optionally paragraph, matched, caption"
    )
    encoding = EncodingField()


class AnalysisSummarySerializer(serializers.ModelSerializer[Analysis]):
    book = serializers.CharField(source="book.slug", allow_null=True)

    class Meta:
        model = Analysis
        fields: tuple[str, ...] = ("id", "kind", "book", "truth", "parameters", "created")


class AnalysisSerializer(AnalysisSummarySerializer):
    class Meta(AnalysisSummarySerializer.Meta):
        fields = (*AnalysisSummarySerializer.Meta.fields, "result")


class SourceSerializer(serializers.Serializer[Any]):
    book = serializers.CharField(required=False, help_text="A slug. Give this or `truth`.")
    truth = serializers.IntegerField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("book" in attrs) == ("truth" in attrs):
            raise serializers.ValidationError("Give either a book or a truth.")
        return attrs


class AlignSerializer(SourceSerializer):
    method = serializers.ChoiceField(list(METHODS), default=DEFAULT_METHOD)
    article = serializers.IntegerField(required=False, help_text="A section's position. By default, all.")


class LanguageSerializer(SourceSerializer):
    caption_sets = serializers.ListField(child=serializers.CharField(), default=[ORIGINAL_CAPTIONS], max_length=20)
    sample = serializers.IntegerField(min_value=1, required=False, help_text="How many articles. By default, all.")


class AlignmentEvaluationSerializer(LanguageSerializer):
    methods = serializers.ListField(child=serializers.ChoiceField(list(METHODS)), default=USUAL_METHODS, min_length=1)


class GroundTruthViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[GroundTruth]):
    """Sentence-image matches from your highlighting campaigns and CSV files."""

    serializer_class = GroundTruthSerializer
    permission_classes = (IsResearcher,)
    parser_classes = (MultiPartParser,)
    queryset = GroundTruth.objects.none()

    def get_queryset(self) -> QuerySet[GroundTruth]:
        return analyses.truths_of(user_of(self.request))

    @extend_schema(request=MatchFileSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(jobs.queue_truth_import(user=user_of(request), **validated(MatchFileSerializer, request.data)))

    @extend_schema(responses=SentenceMatchSerializer(many=True))
    @action(detail=True)
    def matches(self, request: Request, pk: str) -> Response:
        rows: Any = self.get_object().matches.order_by("pk")
        return self.get_paginated_response(SentenceMatchSerializer(self.paginate_queryset(rows), many=True).data)


class AnalysisViewSet(viewsets.ReadOnlyModelViewSet[Analysis]):
    """Alignments, evaluations and language comparisons. Each is made by a job, whose result names it."""

    permission_classes = (IsResearcher,)
    queryset = Analysis.objects.none()

    def get_queryset(self) -> QuerySet[Analysis]:
        found = analyses.analyses_of(user_of(self.request)).select_related("book")
        return found.defer("result") if self.action == "list" else found

    def get_serializer_class(self) -> type[AnalysisSummarySerializer]:
        return AnalysisSummarySerializer if self.action == "list" else AnalysisSerializer

    def _start(self, start: Any, serializer: type[SourceSerializer]) -> Response:
        options, user = validated(serializer, self.request.data), user_of(self.request)
        slug, pk = options.pop("book", None), options.pop("truth", None)
        source = get_book(slug) if slug else get_object_or_404(analyses.truths_of(user), pk=pk)
        return accepted(start(source, user, **options))

    @extend_schema(request=AlignSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def align(self, request: Request) -> Response:
        """Find the five best sentences for each picture."""
        return self._start(jobs.queue_guesses, AlignSerializer)

    @extend_schema(request=AlignmentEvaluationSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def evaluate(self, request: Request) -> Response:
        """Score aligners against the ground truth, or a book's citations."""
        return self._start(jobs.queue_evaluation, AlignmentEvaluationSerializer)

    @extend_schema(request=LanguageSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def language(self, request: Request) -> Response:
        """Compare matched sentences, unmatched ones and captions."""
        return self._start(jobs.queue_language, LanguageSerializer)

    @extend_schema(responses={(200, "text/csv"): str})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> HttpResponseBase:
        return views.download(request, self.get_object().pk)
