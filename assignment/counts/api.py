from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.counts.fits import describe_counts, use_fit
from assignment.counts.jobs import queue_fit
from enrich_site.access import user_of
from enrich_site.api import IsResearcher, validated
from enrich_site.jobs.api import JobSerializer, accepted


class CountsSerializer(serializers.Serializer[None]):
    in_use = serializers.IntegerField(allow_null=True, min_value=1, help_text="A fit's id, or null for the paper's.")
    coefficients = serializers.DictField(child=serializers.FloatField(), read_only=True)
    paper_coefficients = serializers.DictField(child=serializers.FloatField(), read_only=True)
    paper_correlation = serializers.FloatField(read_only=True)
    latest_fit = serializers.DictField(allow_null=True, read_only=True)


@extend_schema(responses=CountsSerializer)
@api_view(["GET"])
def counts(request: Request) -> Response:
    """The coefficients that the regression budget uses, and the latest fit on this site's books."""
    return Response(describe_counts())


@extend_schema(request=None, responses={202: JobSerializer})
@api_view(["POST"])
@permission_classes([IsResearcher])
def fit(request: Request) -> Response:
    """Fit the regression on every illustrated book."""
    return accepted(queue_fit(user_of(request)))


@extend_schema(request=CountsSerializer, responses=CountsSerializer)
@api_view(["POST"])
@permission_classes([IsResearcher])
def use(request: Request) -> Response:
    """Choose the coefficients that the regression budget uses."""
    use_fit(validated(CountsSerializer, request.data)["in_use"])
    return Response(describe_counts())
