"""A picture's size and crop, in forms and in the API."""

from typing import Any

from rest_framework import serializers

from assignment.layout.crops import checked_crop
from assignment.models.layout import Size


class CropField(serializers.ListField):
    child = serializers.FloatField()

    def to_internal_value(self, data: Any) -> list[float]:
        return checked_crop(super().to_internal_value(data))


def size_field() -> serializers.ChoiceField:
    help_text = "Small pictures have text around them. Empty leaves the choice to Enrich."
    return serializers.ChoiceField(Size.values, required=False, allow_blank=True, help_text=help_text)


def crop_field() -> CropField:
    help_text = "The left, top, right and bottom edge of what is kept, from 0 to 1. Empty keeps the whole picture."
    return CropField(required=False, help_text=help_text)


class LayoutSerializer(serializers.Serializer):
    size = serializers.CharField(help_text="The one that is printed, whoever chose it.")
    crop = serializers.ListField(child=serializers.FloatField())
    width_cm = serializers.FloatField()
    dpi = serializers.IntegerField(source="expected_dpi")
    too_small = serializers.BooleanField(source="is_too_small", help_text="For print at this size.")
    crop_objection = serializers.CharField(help_text="If not empty, it cannot be cropped.")
