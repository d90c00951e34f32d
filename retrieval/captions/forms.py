from typing import Any

from django import forms
from django.conf import settings

from enrich_site.tables.fields import encoding_field, table_input
from retrieval.captions import clipcap_models
from retrieval.captions.sets import MAX_NAME, set_names
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Collection


def collection_field(**options: Any) -> forms.Field:
    return forms.ModelChoiceField(Collection.objects.all(), required=False, empty_label="All pictures", **options)


def set_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in set_names()]


class WriteForm(forms.Form):
    captioner = forms.CharField(
        label="Model",
        initial=lambda: settings.CAPTIONER,
        help_text="Any image-to-text model on Hugging Face, a folder, or one of your ClipCap models.",
        widget=forms.TextInput({"list": "captioners"}),
    )
    collection = collection_field()
    name = forms.CharField(
        label="Name of the set",
        required=False,
        max_length=MAX_NAME,
        help_text="By default, the model's. Pictures that the set already has are passed over.",
    )


class ImportForm(forms.Form):
    file = forms.FileField(
        label="CSV or Excel file", help_text="Columns: file (the name as imported) and caption.", widget=table_input()
    )
    name = forms.CharField(label="Name of the set", max_length=MAX_NAME)
    collection = collection_field(help_text="Needed only if pictures in different collections share names.")
    by_people = forms.BooleanField(
        label="People wrote these captions", required=False, help_text="Otherwise they are marked as generated."
    )
    encoding = encoding_field()


class CheckpointForm(forms.Form):
    file = forms.FileField(label="Checkpoint", help_text="A .pt or .safetensors file. Only its tensors are read.")
    name = forms.CharField(max_length=MAX_NAME)
    encoder = forms.CharField(label="Its image encoder", initial=clipcap_models.PUBLISHED_ENCODER)
    language_model = forms.CharField(label="Its language model", initial=clipcap_models.LANGUAGE_MODEL)
    normalised = forms.NullBooleanField(
        label="Trained on normalised vectors",
        required=False,
        widget=forms.Select(
            choices=[("", "As published: only the transformer form"), ("true", "Yes"), ("false", "No")]
        ),
    )


class TrainForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME)
    start = forms.ModelChoiceField(
        ClipCapModel.objects.exclude(weights=""), label="Start from", required=False, empty_label="A new mapper"
    )
    form = forms.ChoiceField(label="Form of a new mapper", choices=clipcap_models.FORMS)
    tune = forms.MultipleChoiceField(
        label="Parts to tune",
        choices=clipcap_models.PARTS,
        initial=["mapper"],
        widget=forms.CheckboxSelectMultiple,
        help_text="From a published checkpoint, the paper tuned either the image encoder, or the mapper and GPT-2.",
    )
    caption_set = forms.ChoiceField(label="Captions to learn from", choices=set_choices)
    collections = forms.ModelMultipleChoiceField(
        Collection.objects.all(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, all. Leave out the books that you will evaluate on.",
    )
    epochs = forms.IntegerField(min_value=1, max_value=100, initial=clipcap_models.EPOCHS)
