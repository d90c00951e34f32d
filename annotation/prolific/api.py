from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.api import CampaignView
from annotation.campaigns.dashboard import dashboard
from annotation.models.campaigns import ProlificStudy
from annotation.prolific import studies, submissions
from annotation.prolific.jobs import queue_sync
from annotation.prolific.links import study_url
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.links import public_link


class ProlificStudySerializer(serializers.Serializer[Any]):
    study_id = serializers.CharField(required=False, allow_blank=True)
    api_token = serializers.CharField(write_only=True, required=False, allow_blank=True, help_text="Empty forgets it.")
    has_token = serializers.SerializerMethodField()
    study_url = serializers.SerializerMethodField()
    synced_at = serializers.DateTimeField(read_only=True, allow_null=True)

    def get_has_token(self, study: ProlificStudy) -> bool:
        return bool(study.api_token)

    def get_study_url(self, study: ProlificStudy) -> str:
        return study_url(public_link(self.context["request"], study.campaign.entry_path))


class ListingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(default="", help_text="Participants read it.")
    description = serializers.CharField(default="")
    project = serializers.CharField(default="", help_text="Its id on Prolific. Needed if the account has several.")


class PaymentSerializer(serializers.Serializer[Any]):
    participant_id = serializers.CharField(source="person.external_id")
    submission_id = serializers.CharField(source="person.session_id")
    doubt = serializers.CharField(help_text="Why a person should look first; empty for those to approve.")


class PaymentsSerializer(serializers.Serializer[Any]):
    approve = PaymentSerializer(many=True)
    review = PaymentSerializer(many=True)


class StudyView(CampaignView):
    serializer_class = ProlificStudySerializer


class StudyDetail(StudyView):
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's Prolific study. The token is never given back."""
        return self.reply(studies.study_of(self.campaign))

    def patch(self, request: Request, slug: str) -> Response:
        """Set the study's id, the API token, or both."""
        changes = validated(ProlificStudySerializer, request.data, partial=True)
        return self.reply(studies.connect(self.campaign, **changes))


class StudyDraft(StudyView):
    @extend_schema(request=ListingSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Create the study on Prolific, unpublished."""
        listing = validated(ListingSerializer, request.data)
        return self.reply(studies.draft_study(self.campaign, **listing))


class StudySync(StudyView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Read the submissions' states. A returned or rejected one frees its places."""
        return accepted(queue_sync(self.campaign, user_of(request)))


class StudyPayments(CampaignView):
    serializer_class = PaymentsSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Who to approve on Prolific, and who to look at first."""
        return self.reply(submissions.payments(self.campaign, dashboard(self.campaign)))
