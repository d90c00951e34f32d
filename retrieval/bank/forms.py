from typing import Any

from django import forms

from enrich_site.tables.fields import encoding_field
from retrieval.licences import KINDS
from retrieval.models.images import Collection, Entry

LICENCE_HELP = "A name or an address, such as CC BY-SA 4.0, Public domain or Own work."
LICENCE_INPUT = forms.TextInput({"list": "licences"})


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file) for file in data or [None]]


class CreditForm(forms.Form):
    author = forms.CharField(required=False, max_length=500)
    licence = forms.CharField(required=False, max_length=500, help_text=LICENCE_HELP, widget=LICENCE_INPUT)


class UploadForm(CreditForm):
    field_order = ("pictures", "collection")
    pictures = FilesField(
        label="Files",
        allow_empty_file=True,
        help_text="Up to 500 pictures, or one zip with any number. JPEG, PNG, WebP, AVIF, HEIC, GIF, TIFF or SVG.",
    )
    collection = forms.CharField(
        required=False,
        max_length=300,
        help_text="A new name, or an existing one to add to it.",
        widget=forms.TextInput({"list": "collections"}),
    )
    encoding = encoding_field()


class QueryForm(forms.Form):
    text = forms.CharField(required=False, max_length=1000)
    like = forms.RegexField(r"^[0-9a-f]{64}$", required=False)
    upload = forms.CharField(required=False, max_length=300)
    collection = forms.ModelChoiceField(Collection.objects.all(), to_field_name="slug", required=False)
    licence = forms.ChoiceField(choices=KINDS, required=False)
    blocked = forms.BooleanField(required=False)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


class EntryForm(forms.ModelForm[Entry]):
    class Meta:
        model = Entry
        fields = Entry.DETAILS
        help_texts = {"licence": LICENCE_HELP}
        widgets = {
            "caption": forms.Textarea({"rows": 3}),
            "alt": forms.Textarea({"rows": 3}),
            "author": forms.TextInput,
            "licence": LICENCE_INPUT,
            "source": forms.TextInput,
        }
