from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.api import CampaignView
from annotation.judges import operations
from annotation.judges.status import status_of
from annotation.judges.views import answers_response, judge_or_404, questions_response
from annotation.models.judges import Judge
from annotation.results.views import open_study
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.tables.fields import EncodingField


class JudgeKeySerializer(serializers.Serializer[Any]):
    api_token = serializers.CharField(write_only=True, allow_blank=True, max_length=500, help_text="Empty forgets it.")


class JudgeStatusSerializer(serializers.Serializer[Any]):
    sections = serializers.IntegerField()
    finished_sections = serializers.IntegerField()
    pictures = serializers.IntegerField()
    answered = serializers.IntegerField()
    unanswered = serializers.IntegerField(help_text="Questions whose reply could not be used.")


class JudgeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    address = serializers.CharField(
        required=False, allow_blank=True, help_text="One that the owner has allowed. None, for uploaded answers."
    )
    model = serializers.CharField(required=False, allow_blank=True, max_length=200)
    api_token = serializers.CharField(write_only=True, required=False, allow_blank=True, max_length=500)
    has_token = serializers.SerializerMethodField()
    further_sections = serializers.IntegerField(required=False, min_value=0, help_text="Never offered to raters.")
    ready = serializers.BooleanField(read_only=True, help_text="False while its sections are being copied.")
    status = serializers.SerializerMethodField()

    def get_has_token(self, judge: Judge) -> bool:
        return bool(judge.api_token)

    @extend_schema_field(JudgeStatusSerializer)
    def get_status(self, judge: Judge) -> Any:
        return JudgeStatusSerializer(status_of(judge)).data


class JudgeAnswersSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="questions.csv, with the column `answer` filled in.")
    encoding = EncodingField()


class JudgeView(CampaignView):
    serializer_class = JudgeSerializer


class JudgeList(JudgeView):
    @extend_schema(operation_id="campaigns_judges_list", responses=JudgeSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's model judges. A key is never given back."""
        return self.paged(self.campaign.judges.order_by("pk"), JudgeSerializer)

    @extend_schema(responses={201: JudgeSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a model judge. Nothing is sent to it until it is started."""
        judge = operations.add_judge(self.campaign, user_of(request), **validated(JudgeSerializer, request.data))
        return self.reply(judge, status.HTTP_201_CREATED)


class JudgeDetail(JudgeView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A model judge, and how far it has come."""
        return self.reply(judge_or_404(request, slug, pk))

    @extend_schema(request=JudgeKeySerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Set or forget the judge's key."""
        judge = judge_or_404(request, slug, pk)
        operations.set_key(judge, **validated(JudgeKeySerializer, request.data))
        return self.reply(judge)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete a model judge with its answers."""
        operations.delete_judge(judge_or_404(request, slug, pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


class JudgeStart(JudgeView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Send the guidelines, questions, texts and pictures to the judge's address, and store its answers."""
        return accepted(operations.start(judge_or_404(request, slug, pk), user_of(request)))


class JudgeQuestions(JudgeView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int) -> HttpResponseBase:
        """The judge's blind questions, with their texts and pictures."""
        return questions_response(judge_or_404(request, slug, pk))


class JudgeUpload(JudgeView):
    parser_classes = (MultiPartParser,)

    @extend_schema(request=JudgeAnswersSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Upload answers for a judge that has no address."""
        judge = judge_or_404(request, slug, pk)
        given = validated(JudgeAnswersSerializer, request.data)
        return accepted(operations.upload_answers(judge, user_of(request), **given))


class ModelAnswers(JudgeView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The answers of all the campaign's model judges, as CSV."""
        return answers_response(self.campaign)


class JudgeTable(JudgeView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """The table `model_agreement` or `model_assisted`. It takes the filters of the results."""
        from annotation.judges.results import get_table

        study = open_study(request, slug)
        table = get_table(study, name)
        return Response(
            {"title": table.title, "note": table.note, "signature": study.signature, "rows": table.records()}
        )
