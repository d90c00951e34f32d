from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import user_of
from enrich_site.api import OTHERS_WORK, validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.ownership import Deleter
from enrich_site.tables.fields import EncodingField
from retrieval.bank import editing, jobs
from retrieval.bank.files import picture_response
from retrieval.bank.search import PictureQuery, counted_collections, find_pictures, stash_example
from retrieval.encoders.jobs import queue_embedding
from retrieval.licences import KINDS
from retrieval.models.images import SIZES, Caption, Collection, Entry, Image, RatingSummary


def collection_field(**options: Any) -> serializers.SlugRelatedField[Collection]:
    return serializers.SlugRelatedField(slug_field="slug", queryset=Collection.objects.all(), required=False, **options)


class CollectionSerializer(serializers.ModelSerializer[Collection]):
    size = serializers.IntegerField(read_only=True)

    class Meta:
        model = Collection
        fields = ("slug", "name", "kind", "size")


class EntrySerializer(serializers.ModelSerializer[Entry]):
    collection = serializers.CharField(source="collection.slug", read_only=True)

    class Meta:
        model = Entry
        fields = ("id", "image", "collection", "name", *Entry.DETAILS, "licence_code", "credit")
        read_only_fields = ("image", "name", "licence_code")

    def update(self, instance: Entry, validated_data: dict[str, str]) -> Entry:
        editing.edit_entry(instance, **validated_data)
        return instance


class PictureCaptionSerializer(serializers.ModelSerializer[Caption]):
    class Meta:
        model = Caption
        fields = ("set_name", "image", "text", "generated", "origin")


class RatingSummarySerializer(serializers.ModelSerializer[RatingSummary]):
    class Meta:
        model = RatingSummary
        exclude = ("image",)


class BankImageSerializer(serializers.ModelSerializer[Image]):
    entries = EntrySerializer(many=True, read_only=True)
    captions = PictureCaptionSerializer(many=True, read_only=True)
    rating_summary = RatingSummarySerializer(read_only=True, allow_null=True)
    text = serializers.CharField(
        source="picture_text.text", read_only=True, allow_null=True, help_text="In the picture; null until it is read"
    )

    class Meta:
        model = Image
        fields = ("sha256", "width", "height", "group", "blocked", "entries", "captions", "rating_summary", "text")
        read_only_fields = ("sha256", "width", "height", "group")

    def update(self, instance: Image, validated_data: dict[str, bool]) -> Image:
        editing.set_blocked(instance, validated_data.get("blocked", instance.blocked))
        return instance


class CreditSerializer(serializers.Serializer[Any]):
    author = serializers.CharField(required=False, allow_blank=True, max_length=500)
    licence = serializers.CharField(required=False, allow_blank=True, max_length=500)


class BankUploadSerializer(CreditSerializer):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        help_text="Pictures or one zip, with any CSV, .xlsx and .npy",
    )
    encoding = EncodingField()
    collection = serializers.CharField(required=False, max_length=300, help_text="Its name; made if it is new")


class PictureFilterSerializer(serializers.Serializer[Any]):
    collection = collection_field()
    licence = serializers.ChoiceField(list(KINDS), required=False)
    blocked = serializers.BooleanField(required=False)


class PictureQuerySerializer(PictureFilterSerializer):
    text = serializers.CharField(required=False, max_length=1000)
    like = serializers.RegexField("^[0-9a-f]{64}$", required=False, help_text="The hash of a similar picture")
    before = serializers.IntegerField(required=False, min_value=1, max_value=2**62)


class PictureExampleSerializer(PictureFilterSerializer):
    example = serializers.FileField()


class PictureHitSerializer(serializers.Serializer[Any]):
    entry = EntrySerializer()
    copies = serializers.IntegerField()
    score = serializers.FloatField(allow_null=True)


class PictureResultsSerializer(serializers.Serializer[Any]):
    hits = PictureHitSerializer(many=True)
    before = serializers.IntegerField(allow_null=True, help_text="Pass it back for the next page")
    pending = serializers.IntegerField(help_text="Pictures without a vector, which were not searched")
    weak = serializers.BooleanField(help_text="Nothing fits the text well, and the hits are only the nearest")


class PictureSizeSerializer(serializers.Serializer[Any]):
    size = serializers.ChoiceField(list(SIZES), default="display")


class CollectionViewSet(viewsets.ReadOnlyModelViewSet[Collection]):
    """Named sets of pictures."""

    queryset = counted_collections()
    serializer_class = CollectionSerializer
    lookup_field = "slug"

    @extend_schema(parameters=[OTHERS_WORK], responses={202: JobSerializer})
    def destroy(self, request: Request, slug: str) -> Response:
        """Delete the collection, except for pictures that runs or campaigns use."""
        return accepted(jobs.queue_removal(Deleter.of(request), self.get_object()))

    @extend_schema(request=CreditSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def credit(self, request: Request, slug: str) -> Response:
        """Give an author and a licence to the pictures that have none."""
        credits = validated(CreditSerializer, request.data)
        return accepted(jobs.queue_credits(user_of(request), self.get_object(), **credits))


class EntryViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Entry]):
    """Pictures with their names, captions and credits in each collection."""

    queryset = Entry.objects.select_related("collection")
    serializer_class = EntrySerializer
    lookup_value_converter = "int"

    def filter_queryset(self, queryset: QuerySet[Entry]) -> QuerySet[Entry]:  # type: ignore[override]
        if self.action != "list":
            return queryset
        filters = validated(PictureFilterSerializer, self.request.query_params)
        entries = PictureQuery(**filters).entries()
        return entries.select_related(None).prefetch_related("collection")  # A join is made for skipped rows too.

    @extend_schema(parameters=[OTHERS_WORK])
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Remove the picture from a collection that is your own work."""
        editing.remove_entry(self.get_object(), Deleter.of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(parameters=[PictureFilterSerializer])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """List the pictures of the bank, the newest first."""
        return super().list(request)

    @extend_schema(request=BankUploadSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Add pictures to the bank."""
        upload = validated(BankUploadSerializer, request.data)
        return accepted(jobs.queue_import(user_of(request), **upload))

    @extend_schema(parameters=[PictureQuerySerializer], responses=PictureResultsSerializer)
    @action(detail=False)
    def search(self, request: Request) -> Response:
        """Search by words, a file name or a similar picture. Near-duplicates make one hit."""
        given = validated(PictureQuerySerializer, request.query_params)
        results = find_pictures(PictureQuery(**given))
        return Response(PictureResultsSerializer(results).data)

    @extend_schema(request=PictureExampleSerializer, responses=PictureResultsSerializer)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def similar(self, request: Request) -> Response:
        """Search by a picture that is not in the bank."""
        given = validated(PictureExampleSerializer, request.data)
        example = stash_example(given.pop("example"))
        results = find_pictures(PictureQuery(upload=example, **given))
        return Response(PictureResultsSerializer(results).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def embed(self, request: Request) -> Response:
        """Make the vectors that search still lacks."""
        return accepted(queue_embedding(user_of(request)))


class ImageViewSet(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, viewsets.GenericViewSet[Image]):
    """A picture by the hash of its bytes. Blocking it blocks its near-duplicates too."""

    queryset = Image.objects.prefetch_related("entries__collection")
    serializer_class = BankImageSerializer
    lookup_field = "sha256"

    @extend_schema(parameters=[OpenApiParameter("size", enum=list(SIZES))], responses={(200, "image/*"): bytes})
    @action(detail=True)
    def file(self, request: Request, sha256: str) -> HttpResponse:
        """Download a picture, without its metadata."""
        image = self.get_object()
        size = validated(PictureSizeSerializer, request.query_params)["size"]
        return picture_response(image, size)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def separate(self, request: Request, sha256: str) -> Response:
        """Stop treating this picture as a near-duplicate of others."""
        editing.separate(self.get_object())
        return self.retrieve(request)
