"""How a page and an endpoint ask for a file's encoding. Each gives "" or one of `ENCODINGS`."""

from django import forms
from rest_framework import serializers

from enrich_site.errors import InputError
from enrich_site.tables.arguments import HELP
from enrich_site.tables.decoding import ENCODINGS, check_encoding

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def table_input() -> forms.FileInput:
    return forms.FileInput({"accept": ",".join(TABLE_SUFFIXES)})


def encoding_field() -> forms.ChoiceField:
    choices = [(encoding, f"{label} ({encoding})") for encoding, label in ENCODINGS.items()]
    return forms.ChoiceField(
        label="Encoding",
        choices=[("", "As the file shows"), *choices],
        required=False,
        help_text="Needed only for a text file that is not in UTF-8. You will be told if yours is one.",
    )


class EncodingField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, allow_blank=True, write_only=True, max_length=40, help_text=f"Only {HELP}.")

    def to_internal_value(self, data: str) -> str:
        try:
            return check_encoding(super().to_internal_value(data))
        except InputError as error:
            raise serializers.ValidationError(str(error)) from error
