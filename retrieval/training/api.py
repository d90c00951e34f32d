from typing import Any

from rest_framework import mixins, serializers, viewsets

from enrich_site.access import user_of
from enrich_site.api import IsResearcher
from enrich_site.jobs.api import JobSerializer
from retrieval.books.queries import current_books
from retrieval.models.images import Collection
from retrieval.models.training import Training
from retrieval.training.deleting import delete_training
from retrieval.training.jobs import queue_training
from retrieval.training.recipes import LIMITS


class TrainingSerializer(serializers.ModelSerializer[Training]):
    training_books = serializers.SlugRelatedField("slug", queryset=current_books(), many=True, allow_empty=False)
    test_books = serializers.SlugRelatedField("slug", queryset=current_books(), many=True, allow_empty=False)
    captioned = serializers.SlugRelatedField("slug", queryset=Collection.objects.all(), required=False, allow_null=True)
    encoder = serializers.CharField(source="base.name", required=False, help_text="By default, the configured one.")
    checkpoint = serializers.CharField(
        source="checkpoint.name", read_only=True, allow_null=True, help_text="Give it wherever an encoder is asked for."
    )
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Training
        read_only_fields = ("curve", "effect")
        fields = (
            "id",
            "name",
            "setting",
            "encoder",
            "training_books",
            "test_books",
            "captioned",
            "epochs",
            "batch_size",
            "learning_rate",
            "created",
            "job",
            "checkpoint",
            "curve",
            "effect",
        )
        extra_kwargs = {
            "name": {"required": False},
            "epochs": {"required": False, **LIMITS["epochs"]},
            "batch_size": {"required": False, **LIMITS["batch_size"]},
            "learning_rate": {"required": False, **LIMITS["learning_rate"]},
        }

    def create(self, validated_data: dict[str, Any]) -> Training:
        base = validated_data.pop("base", {})  # The field `encoder` arrives here, by its source.
        user = user_of(self.context["request"])
        return queue_training(user, encoder=base.get("name", ""), **validated_data)


class TrainingViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Training]):
    """Fine-tunings of the encoder. Creating one queues its job; retrying that job resumes it."""

    serializer_class = TrainingSerializer
    permission_classes = (IsResearcher,)
    queryset = (
        Training.objects.select_related("base", "checkpoint", "captioned", "job")
        .prefetch_related("training_books", "test_books")
        .defer("pictures")
    )

    def perform_destroy(self, instance: Training) -> None:
        delete_training(instance, user_of(self.request))
