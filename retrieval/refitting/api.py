from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from enrich_site.access import user_of
from enrich_site.api import IsResearcher
from enrich_site.errors import InputError
from enrich_site.jobs.api import JobSerializer
from retrieval.models.alignment import GroundTruth
from retrieval.models.refits import LONGEST_NAME, RatingSet, Refit
from retrieval.refitting.creating import delete_refit, queue_refit


class RatingSetSerializer(serializers.ModelSerializer[RatingSet]):
    class Meta:
        model = RatingSet
        fields = ("id", "name", "updated")


class RatingSetViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[RatingSet]):
    """The ratings of your closed campaigns, from which the ranker can be refitted."""

    serializer_class = RatingSetSerializer
    permission_classes = (IsResearcher,)
    queryset = RatingSet.objects.none()  # for the schema

    def get_queryset(self) -> QuerySet[RatingSet]:
        return user_of(self.request).rating_sets.order_by("-pk")


class RefitSerializer(serializers.ModelSerializer[Refit]):
    name = serializers.SlugField(max_length=LONGEST_NAME)
    kind = serializers.CharField(read_only=True, help_text="`ranker` or `aligner`.")
    ratings = serializers.IntegerField(write_only=True, required=False, help_text="A rating set's id, for the ranker.")
    truth = serializers.IntegerField(write_only=True, required=False, help_text="A ground truth's id, for the aligner.")
    collections = serializers.ListField(child=serializers.CharField(), write_only=True, required=False)
    caption_set = serializers.CharField(write_only=True, required=False, allow_blank=True)
    job = JobSerializer(read_only=True, allow_null=True)
    offered = serializers.BooleanField(source="is_offered", read_only=True)
    verdict = serializers.CharField(read_only=True)

    class Meta:
        model = Refit
        read_only_fields = ("effect", "weights")
        fields = (
            "id",
            "name",
            "kind",
            "ratings",
            "truth",
            "collections",
            "caption_set",
            "created",
            "job",
            "offered",
            "verdict",
            "effect",
            "weights",
        )

    def create(self, validated_data: dict[str, Any]) -> Refit:
        user = user_of(self.context["request"])
        if ("ratings" in validated_data) == ("truth" in validated_data):
            raise InputError("Give either ratings or a truth.")
        source: RatingSet | GroundTruth | None
        if "ratings" in validated_data:
            source = user.rating_sets.filter(pk=validated_data.pop("ratings")).first()
        else:
            source = user.ground_truths.filter(pk=validated_data.pop("truth")).first()
        if source is None:
            raise InputError("You have no rating set or ground truth with that id.")
        return queue_refit(user, source=source, **validated_data)


class RefitViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Refit]):
    """Refits of the ranker and the aligner to people's judgements. Creating one queues its job."""

    serializer_class = RefitSerializer
    permission_classes = (IsResearcher,)
    queryset = Refit.objects.none()  # for the schema

    def get_queryset(self) -> QuerySet[Refit]:
        return Refit.objects.shown_to(user_of(self.request))

    def perform_destroy(self, instance: Refit) -> None:
        delete_refit(instance, user_of(self.request))
