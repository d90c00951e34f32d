from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import SAFE_METHODS, BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import user_of
from enrich_site.api import OTHERS_WORK, IsResearcher, validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.ownership import Deleter
from enrich_site.tables.fields import EncodingField
from retrieval.bank.api import PictureCaptionSerializer, collection_field
from retrieval.captions import clipcap_models, jobs, sets
from retrieval.captions.jobs import draft_alt
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Caption, Image


class ResearchersChange(IsResearcher):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.method in SAFE_METHODS or super().has_permission(request, view)


PERMISSIONS: list[type[BasePermission]] = [IsAuthenticated, ResearchersChange]


class CaptionSetNameSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=sets.MAX_NAME)


class CaptionSetSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="set_name")
    size = serializers.IntegerField()
    generated_count = serializers.IntegerField()
    model = serializers.CharField(help_text="Empty for an imported set")


class CaptionWritingSerializer(serializers.Serializer[Any]):
    captioner = serializers.CharField(required=False, help_text="A hub name, a folder, or clipcap:NAME")
    name = serializers.CharField(required=False, max_length=sets.MAX_NAME)
    collection = collection_field()


class CaptionImportSerializer(CaptionSetNameSerializer):
    file = serializers.FileField(help_text="CSV or .xlsx with the columns file and caption")
    encoding = EncodingField()
    by_people = serializers.BooleanField(default=False)
    collection = collection_field()


class CaptionDraftSerializer(serializers.Serializer[Any]):
    image = serializers.CharField(help_text="The picture's hash")
    text = serializers.CharField(read_only=True)
    generated = serializers.BooleanField(read_only=True)


class ClipCapSerializer(serializers.ModelSerializer[ClipCapModel]):
    class Meta:
        model = ClipCapModel
        fields = ("id", "name", "encoder", "language_model", "normalised", "tuned", "epochs", "losses", "ready")


class ClipCapCheckpointSerializer(CaptionSetNameSerializer):
    file = serializers.FileField()
    encoder = serializers.CharField(default=clipcap_models.PUBLISHED_ENCODER)
    language_model = serializers.CharField(default=clipcap_models.LANGUAGE_MODEL)
    normalised = serializers.BooleanField(allow_null=True, default=None, help_text="Default: as published")


class ClipCapTrainingSerializer(CaptionSetNameSerializer):
    tune = serializers.ListField(child=serializers.ChoiceField(list(clipcap_models.PARTS)), default=["mapper"])
    start = serializers.SlugRelatedField(slug_field="name", queryset=ClipCapModel.objects.all(), required=False)
    form = serializers.ChoiceField(list(clipcap_models.FORMS), default="mlp")
    language_model = serializers.CharField(default=clipcap_models.LANGUAGE_MODEL)
    caption_set = serializers.CharField(required=False)
    collections = collection_field(many=True)
    epochs = serializers.IntegerField(min_value=1, max_value=100, default=clipcap_models.EPOCHS)


class CaptionViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Caption]):
    """The captions of a named set."""

    queryset = Caption.objects.order_by("image")
    serializer_class = PictureCaptionSerializer
    permission_classes = PERMISSIONS

    def get_queryset(self) -> QuerySet[Caption]:
        name = validated(CaptionSetNameSerializer, self.request.query_params)["name"]
        return super().get_queryset().filter(set_name=name)

    @extend_schema(parameters=[CaptionSetNameSerializer])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request)

    @extend_schema(responses=CaptionSetSerializer(many=True))
    @action(detail=False, pagination_class=None, url_path="sets")
    def list_sets(self, request: Request) -> Response:
        """All caption sets, with their sizes."""
        return Response(CaptionSetSerializer(sets.caption_sets(), many=True).data)

    @extend_schema(parameters=[CaptionSetNameSerializer, OTHERS_WORK], responses={202: JobSerializer})
    @list_sets.mapping.delete
    def delete_set(self, request: Request) -> Response:
        """Delete a set."""
        given = validated(CaptionSetNameSerializer, request.query_params)
        return accepted(jobs.queue_removal(Deleter.of(request), **given))

    @extend_schema(request=CaptionWritingSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def write(self, request: Request) -> Response:
        """Let a model caption the pictures that a set lacks."""
        given = validated(CaptionWritingSerializer, request.data)
        return accepted(jobs.queue_writing(user_of(request), **given))

    @extend_schema(request=CaptionImportSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Import a set from a table."""
        given = validated(CaptionImportSerializer, request.data)
        return accepted(jobs.queue_import(user_of(request), **given))

    @extend_schema(request=CaptionDraftSerializer, responses=CaptionDraftSerializer)
    @action(detail=False, methods=["post"], permission_classes=[IsAuthenticated])
    def draft(self, request: Request) -> Response:
        """A generated draft for one picture's alt text."""
        given = validated(CaptionDraftSerializer, request.data)
        image = get_object_or_404(Image, pk=given["image"])
        return Response({"image": image.pk, "text": draft_alt(image), "generated": True})


@extend_schema_view(destroy=extend_schema(parameters=[OTHERS_WORK]))
class ClipCapViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[ClipCapModel]):
    """ClipCap checkpoints, published or trained here."""

    queryset = ClipCapModel.objects.all()
    serializer_class = ClipCapSerializer
    permission_classes = PERMISSIONS
    lookup_value_converter = "int"

    def perform_destroy(self, instance: ClipCapModel) -> None:
        clipcap_models.delete_clipcap(instance, Deleter.of(self.request))

    @extend_schema(request=ClipCapCheckpointSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Add a published checkpoint. Only its tensors are read."""
        given = validated(ClipCapCheckpointSerializer, request.data)
        return accepted(jobs.queue_checkpoint(user_of(request), **given))

    @extend_schema(request=ClipCapTrainingSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def train(self, request: Request) -> Response:
        """Train a new model, or tune parts of the one named `start`."""
        given = validated(ClipCapTrainingSerializer, request.data)
        return accepted(jobs.queue_training(user_of(request), **given))
