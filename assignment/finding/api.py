from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.curation.revisions import curation_of
from assignment.finding.jobs import queue_finding
from assignment.finding.plan import FindingPlan
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404


class FindingSerializer(serializers.Serializer):
    web = serializers.BooleanField(help_text="With false, only the bank is used and nothing is sent anywhere.")


class FindingPlanSerializer(serializers.Serializer):
    words = serializers.ListField(child=serializers.CharField(), help_text="All that may go to Wikimedia.")
    seconds = serializers.IntegerField(help_text="An estimate of the searching.")
    is_partial = serializers.BooleanField(help_text="Whether later chapters are left for another request.")


@extend_schema(methods=["GET"], responses=FindingPlanSerializer, summary="Show what finding pictures would send")
@extend_schema(methods=["POST"], request=FindingSerializer, responses={202: JobSerializer})
@api_view(["GET", "POST"])
def find(request: Request, slug: str) -> Response:
    """Find pictures for a book on the web and in the bank. GET shows the words that this would send."""
    book = book_or_404(slug)
    if request.method == "GET":
        return Response(FindingPlanSerializer(FindingPlan(curation_of(book))).data)
    choice = validated(FindingSerializer, request.data)
    return accepted(queue_finding(book, user_of(request), choice["web"]))
