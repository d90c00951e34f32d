from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import user_of
from enrich_site.api import IsResearcher, validated
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404
from retrieval.models.evaluations import Evaluation
from retrieval.ranking.jobs import queue_evaluation, queue_ranking
from retrieval.ranking.methods import METHODS

MOST_RANKED = 100


class BankChoiceSerializer(serializers.Serializer):
    collections = serializers.ListField(child=serializers.CharField(), required=False, help_text="Slugs; all if empty.")
    caption_set = serializers.CharField(required=False, allow_blank=True, help_text="Empty for pixels only.")


class RankingSerializer(BankChoiceSerializer):
    method = serializers.ChoiceField(list(METHODS), required=False)
    top = serializers.IntegerField(source="count", min_value=1, max_value=MOST_RANKED, required=False)
    sections = serializers.ListField(child=serializers.CharField(), required=False, help_text="Ids; all if empty.")
    encoder = serializers.CharField(required=False)


class EvaluationPlanSerializer(BankChoiceSerializer):
    methods = serializers.ListField(child=serializers.ChoiceField(list(METHODS)), min_length=1, max_length=len(METHODS))
    encoders = serializers.ListField(child=serializers.CharField(), required=False, max_length=20)
    sample = serializers.IntegerField(min_value=1, required=False, help_text="How many illustrated sections; else all.")


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    revision = serializers.IntegerField(source="book.revision")

    class Meta:
        model = Evaluation
        fields = (
            "id",
            "revision",
            "created",
            "bank",
            "collections",
            "sample",
            "trained_on",
            "sections",
            "subsections",
            "rows",
        )


@extend_schema(request=RankingSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def rank(request: Request, slug: str) -> Response:
    """Rank pictures for each subsection. The finished job's result has them under `rows`."""
    choices = validated(RankingSerializer, request.data)
    return accepted(queue_ranking(book_or_404(slug), user_of(request), **choices))


class EvaluationList(generics.ListAPIView[Evaluation]):
    """A book's evaluations, newest first."""

    permission_classes = [IsResearcher]
    serializer_class = EvaluationSerializer
    queryset = Evaluation.objects.none()

    def get_queryset(self) -> QuerySet[Evaluation]:
        book = book_or_404(self.kwargs["slug"])
        return Evaluation.objects.of_book(book.slug)

    @extend_schema(request=EvaluationPlanSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Compare methods and encoders on the book's own figures."""
        choices = validated(EvaluationPlanSerializer, request.data)
        return accepted(queue_evaluation(book_or_404(slug), user_of(request), **choices))
