"""How a page, an endpoint and a command ask for a file's encoding. Each gives "" or one of `ENCODINGS`."""

from argparse import ArgumentParser, ArgumentTypeError

from django import forms
from rest_framework import serializers

from enrich_site.errors import InputError
from enrich_site.tables.decoding import ENCODINGS, check_encoding

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
HELP = "for text that is not in UTF-8 or UTF-16, such as cp1252 or mac-roman"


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


def add_encoding_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", type=_encoding_argument, default="", help=HELP)


def _encoding_argument(named: str) -> str:
    try:
        return check_encoding(named) if named else ""
    except InputError as error:
        raise ArgumentTypeError(str(error)) from error
