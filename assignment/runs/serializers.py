from typing import Any

from rest_framework import serializers

from assignment.models.runs import Placement, Run
from assignment.models.systems import MAX_LABEL, Method, System
from assignment.runs.options import RunOption
from assignment.runs.plan import OPTIONS
from enrich_site.tables.fields import EncodingField


class SystemSerializer(serializers.ModelSerializer[System]):
    class Meta:
        model = System
        fields = ("id", *System.IDENTITY)


class RunSerializer(serializers.ModelSerializer[Run]):
    system = serializers.ChoiceField(Method.choices, source="system.method")
    identity = SystemSerializer(source="system", help_text="Runs with the same `id` here are of one system.")
    book = serializers.SlugField(source="book.slug")
    revision = serializers.IntegerField(source="book.revision")

    class Meta:
        model = Run
        fields = ("id", "book", "revision", "system", "identity", "label", "parameters", "signature", "created")


class PlacementSerializer(serializers.ModelSerializer[Placement]):
    subsection = serializers.CharField(source="subsection.key")
    paragraph = serializers.IntegerField(source="place", help_text="How many paragraphs stand before it.")

    class Meta:
        model = Placement
        fields = ("subsection", "position", "paragraph", "image", "name", "score", "concepts")


class ColumnSerializer(serializers.Serializer):
    run = RunSerializer()
    placements = PlacementSerializer(many=True)
    coverage = serializers.IntegerField(allow_null=True)
    redundancy = serializers.IntegerField(allow_null=True)
    repeats = serializers.IntegerField()


def serializer_field(option: RunOption) -> serializers.Field:
    """An optional field for a run's option. `Plan` gives the default and checks the limits."""
    if option.one_of_many:
        return serializers.ListField(child=_field_for_one_value(option), required=False, help_text=option.help)
    return _field_for_one_value(option, required=False, help_text=option.help)


def _field_for_one_value(option: RunOption, **keywords: Any) -> serializers.Field:
    if option.choices:
        return serializers.ChoiceField(option.choices, **keywords)
    if option.kind is bool:
        return serializers.BooleanField(**keywords)
    if option.kind is int:
        return serializers.IntegerField(**keywords)
    if option.kind is float:
        return serializers.FloatField(**keywords)
    return serializers.CharField(allow_blank=option.may_be_blank, **keywords)


class ScoringSerializer(serializers.Serializer):
    collections = serializer_field(OPTIONS["collections"])
    caption_set = serializer_field(OPTIONS["caption_set"])
    quick = serializer_field(OPTIONS["quick"])
    ranker = serializer_field(OPTIONS["ranker"])


class PlanSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: serializer_field(option) for name, option in OPTIONS.items()}


class RunUploadSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=MAX_LABEL)  # type: ignore[assignment]
    file = serializers.FileField(
        help_text="CSV or .xlsx: subsection, image, and optionally position, paragraph, score, sha256."
    )
    encoding = EncodingField()


class UploadedRunSerializer(RunSerializer):
    notes = serializers.SerializerMethodField(help_text="What was in the file and was not used.")

    class Meta:
        model = Run
        fields = (*RunSerializer.Meta.fields, "notes")

    def get_notes(self, run: Run) -> list[str]:
        return self.context["notes"]
