from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404
from retrieval.picture_sources.jobs import queue_gathering
from retrieval.picture_sources.plan import SOURCE_CHOICES, GatheringPlan
from retrieval.wikimedia.policy import MAX_ARTICLES


class GatherPlanSerializer(serializers.Serializer[Any]):
    chapters = serializers.ListField(child=serializers.CharField(), required=False, help_text="Titles; default: all")
    articles = serializers.IntegerField(default=MAX_ARTICLES, help_text="For each concept")
    language = serializers.CharField(required=False, help_text="Default: the book's")
    source = serializers.ChoiceField(list(SOURCE_CHOICES), default="wikipedia")  # type: ignore[assignment]


class GatherStartSerializer(GatherPlanSerializer):
    wit = serializers.FileField(required=False, help_text="A WIT file to read instead of searching")


class GatherEstimateSerializer(serializers.Serializer[Any]):
    concepts = serializers.IntegerField()
    articles = serializers.IntegerField()
    pictures = serializers.IntegerField()
    bytes = serializers.IntegerField()
    seconds = serializers.IntegerField()


class GatherView(APIView):
    @extend_schema(parameters=[GatherPlanSerializer], responses=GatherEstimateSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The expected size and time of gathering pictures for this book. Nothing is fetched."""
        plan = GatheringPlan(book_or_404(slug), **validated(GatherPlanSerializer, request.query_params))
        return Response(GatherEstimateSerializer(plan.estimate).data)

    @extend_schema(request=GatherStartSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Gather pictures from Wikipedia or Commons for this book's concepts."""
        choices = validated(GatherStartSerializer, request.data)
        wit = choices.pop("wit", None)
        plan = GatheringPlan(book_or_404(slug), **choices)
        return accepted(queue_gathering(user_of(request), plan, wit))
