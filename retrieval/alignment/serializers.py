from typing import Any

from rest_framework import serializers

from enrich_site.tables.fields import EncodingField
from retrieval.alignment.methods import DEFAULT_METHOD, METHODS, USUAL_METHODS
from retrieval.alignment.refits import aligner_choices
from retrieval.models.alignment import Analysis, GroundTruth, Match
from retrieval.models.images import ORIGINAL_CAPTIONS


class GroundTruthSerializer(serializers.ModelSerializer[GroundTruth]):
    class Meta:
        model = GroundTruth
        fields = ("id", "name", "updated")


class SentenceMatchSerializer(serializers.ModelSerializer[Match]):
    class Meta:
        model = Match
        fields = ("article", "paragraph", "position", "text", "image", "caption", "matched")


class MatchFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(
        help_text="CSV or .xlsx: article, sentence, image; optionally paragraph, matched, caption"
    )
    encoding = EncodingField()


class AnalysisSummarySerializer(serializers.ModelSerializer[Analysis]):
    book = serializers.CharField(source="book.slug", allow_null=True)

    class Meta:
        model = Analysis
        fields: tuple[str, ...] = ("id", "kind", "book", "truth", "parameters", "created")


class AnalysisSerializer(AnalysisSummarySerializer):
    class Meta(AnalysisSummarySerializer.Meta):
        fields = (*AnalysisSummarySerializer.Meta.fields, "result")


class SourceSerializer(serializers.Serializer[Any]):
    book = serializers.CharField(required=False, help_text="A slug. Give this or `truth`.")
    truth = serializers.IntegerField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("book" in attrs) == ("truth" in attrs):
            raise serializers.ValidationError("Give either a book or a truth.")
        return attrs


class AlignerField(serializers.CharField):
    """The name of a built-in aligner or of a refit."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(help_text=f"One of {', '.join(METHODS)}, or a refit's name.", **keywords)

    def to_internal_value(self, data: Any) -> str:
        name = super().to_internal_value(data)
        if name not in aligner_choices():
            raise serializers.ValidationError(f'"{name}" is not a valid choice.')
        return name


class AlignSerializer(SourceSerializer):
    method = AlignerField(default=DEFAULT_METHOD)
    article = serializers.IntegerField(required=False, help_text="A section's position. By default, all.")


class LanguageSerializer(SourceSerializer):
    caption_sets = serializers.ListField(child=serializers.CharField(), default=[ORIGINAL_CAPTIONS], max_length=20)
    sample = serializers.IntegerField(min_value=1, required=False, help_text="How many articles. By default, all.")


class AlignmentEvaluationSerializer(LanguageSerializer):
    methods = serializers.ListField(child=AlignerField(), default=USUAL_METHODS, min_length=1)
