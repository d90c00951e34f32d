from functools import cached_property
from typing import Any

from django.db.models import QuerySet, prefetch_related_objects
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns import editing, people, states
from annotation.campaigns import serializers as shapes
from annotation.campaigns.dashboard import dashboard, reported_pictures
from annotation.campaigns.queries import campaign_or_404, campaigns_of
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from enrich_site.access import user_of
from enrich_site.api import IsResearcher, validated


class CampaignView(GenericAPIView[Any]):
    """Only a campaign's own researchers get past `initial`, whatever the method."""

    permission_classes = (IsResearcher,)
    queryset = Campaign.objects.none()
    serializer_class: type[serializers.BaseSerializer[Any]] = shapes.CampaignSerializer
    campaign: Campaign

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "slug" in kwargs:
            self.campaign = campaign_or_404(request, kwargs["slug"])

    def reply(self, instance: Any, code: int = status.HTTP_200_OK, **options: Any) -> Response:
        return Response(self.get_serializer(instance, **options).data, code)

    def paged(self, rows: QuerySet[Any], shape: type[serializers.BaseSerializer[Any]]) -> Response:
        page = shape(self.paginate_queryset(rows), many=True, context=self.get_serializer_context())
        return self.get_paginated_response(page.data)


class CampaignListView(CampaignView):
    @extend_schema(operation_id="campaigns_list", responses=shapes.CampaignSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your campaigns, newest first."""
        return self.paged(campaigns_of(user_of(request)), shapes.CampaignSummarySerializer)

    @extend_schema(request=shapes.NewCampaignSerializer, responses={201: shapes.CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a draft. Whatever is left out gets the default for its kind."""
        # Read as partial, or a multipart request's missing ticks would count as false.
        values = validated(shapes.NewCampaignSerializer, request.data, partial=True)
        if "name" not in values:
            raise serializers.ValidationError({"name": ["This field is required."]})
        return self.reply(editing.create_campaign(user_of(request), **values), status.HTTP_201_CREATED)


class CampaignDetailView(CampaignView):
    def get(self, request: Request, slug: str) -> Response:
        """A campaign's settings, wording and link."""
        return self.reply(self.campaign)

    @extend_schema(request=shapes.CampaignChangeSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change a draft. After launch, only the name, pay, minutes, codes and consent can change."""
        values = validated(shapes.CampaignChangeSerializer, request.data, partial=True)
        editing.update_campaign(self.campaign, user_of(request), **values)
        return self.reply(self.campaign)

    def delete(self, request: Request, slug: str) -> Response:
        """Delete a campaign that nobody has started, or imported ratings."""
        states.delete_campaign(self.campaign)
        return Response(status=status.HTTP_204_NO_CONTENT)


class LaunchView(CampaignView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Launch a draft. From then on, what raters see cannot change."""
        states.launch(self.campaign)
        return self.reply(self.campaign)


class PauseView(CampaignView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Pause a campaign. No new work is handed out."""
        states.pause(self.campaign)
        return self.reply(self.campaign)


class ResumeView(CampaignView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Resume a paused campaign, or reopen a closed one."""
        states.resume(self.campaign)
        return self.reply(self.campaign)


class CloseView(CampaignView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Close a campaign. Unfinished tasks do not count."""
        states.close(self.campaign)
        return self.reply(self.campaign)


class CampaignCopyView(CampaignView):
    @extend_schema(request=None, responses={201: shapes.CampaignSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """A new draft with the same items and wording."""
        return self.reply(editing.copy_campaign(self.campaign, user_of(request)), status.HTTP_201_CREATED)


class ResearchersView(CampaignView):
    @extend_schema(request=shapes.ResearchersSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Set who can see and run the campaign."""
        people.set_researchers(self.campaign, **validated(shapes.ResearchersSerializer, request.data))
        return self.reply(self.campaign)


class DashboardView(CampaignView):
    serializer_class = shapes.DashboardSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The dashboard: places, people, time per task and hourly pay."""
        return self.reply(dashboard(self.campaign))


class ReportedPicturesView(CampaignView):
    serializer_class = shapes.ReportedPictureSerializer
    pagination_class = None

    @extend_schema(responses=shapes.ReportedPictureSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Pictures that raters flagged as broken or unfit."""
        return self.reply(reported_pictures(self.campaign), many=True)


class RaterView(CampaignView):
    serializer_class = shapes.ParticipantSerializer

    @cached_property
    def rater(self) -> Participant:
        return get_object_or_404(self.campaign.participants, pk=self.kwargs["pk"])


class RaterListView(RaterView):
    @extend_schema(
        operation_id="campaigns_raters_list",
        parameters=[shapes.RaterQuerySerializer],
        responses=shapes.ParticipantSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each rater's record."""
        found = people.find_raters(self.campaign, **validated(shapes.RaterQuerySerializer, request.query_params))
        return self.paged(found.prefetch_related("checks"), shapes.ParticipantSerializer)


class InvitationsView(RaterView):
    pagination_class = None

    @extend_schema(request=shapes.InvitationSerializer, responses={201: shapes.ParticipantSerializer(many=True)})
    def post(self, request: Request, slug: str) -> Response:
        """A personal link for each name. Enrich sends no mail."""
        invited = people.invite(self.campaign, **validated(shapes.InvitationSerializer, request.data))
        prefetch_related_objects(invited, "checks")
        return self.reply(invited, status.HTTP_201_CREATED, many=True)


class RaterDetailView(RaterView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """One rater's record."""
        return self.reply(self.rater)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Erase everything from and about this person, for good."""
        people.erase(self.rater)
        return Response(status=status.HTTP_204_NO_CONTENT)


class ExclusionView(RaterView):
    @extend_schema(request=shapes.ExclusionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Leave their answers out and reopen their places. Nothing is deleted."""
        people.exclude(self.rater, **validated(shapes.ExclusionSerializer, request.data))
        return self.reply(self.rater)

    @extend_schema(responses={200: shapes.ParticipantSerializer})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Undo an exclusion."""
        people.reinstate(self.rater)
        return self.reply(self.rater)
