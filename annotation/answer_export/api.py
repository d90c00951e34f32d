from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from annotation.answer_export.files import all_export_names
from annotation.answer_export.views import export_response
from annotation.campaigns.api import CampaignView
from enrich_site.api import validated


class ExportQuerySerializer(serializers.Serializer[None]):
    platform_ids = serializers.BooleanField(default=False, help_text="Add Prolific ids and invited names.")


class ExportView(CampaignView):
    @extend_schema(
        parameters=[ExportQuerySerializer, OpenApiParameter("name", str, "path", enum=all_export_names())],
        responses={(200, "text/csv"): OpenApiTypes.STR, (200, "application/jsonl"): OpenApiTypes.STR},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """One file of the campaign's data, streamed."""
        return export_response(self.campaign, name, **validated(ExportQuerySerializer, request.query_params))

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        return super().perform_content_negotiation(request, force=True)  # The name decides the format.
