from django import forms
from django.template.loader import render_to_string

from retrieval.books.queries import current_books
from retrieval.encoders.registry import encoder_choices
from retrieval.models.images import Collection
from retrieval.models.training import Training
from retrieval.training.recipes import EPOCHS, LIMITS, RECIPES

ILLUSTRATED_BOOKS = current_books().filter(sections__subsections__figures__isnull=False).distinct()


def setting_choices() -> list[tuple[str, str]]:
    """Each setting, labelled with its name and its explanation."""
    choices: list[tuple[str, str]] = []
    for setting in Training.Setting:
        context = {"label": setting.label, "explanation": RECIPES[setting.value].explanation}
        choices.append((setting.value, render_to_string("retrieval/training/_setting_label.html", context)))
    return choices


class TrainingForm(forms.Form):
    setting = forms.ChoiceField(
        choices=setting_choices,
        initial=Training.Setting.FROZEN,
        help_text="All but the first want a GPU.",
        widget=forms.RadioSelect,
    )
    training_books = forms.ModelMultipleChoiceField(
        ILLUSTRATED_BOOKS, to_field_name="slug", label="Train on", widget=forms.CheckboxSelectMultiple
    )
    test_books = forms.ModelMultipleChoiceField(
        ILLUSTRATED_BOOKS,
        to_field_name="slug",
        label="Test on",
        help_text="Other books. The training sees neither their text nor their pictures.",
        widget=forms.CheckboxSelectMultiple,
    )
    captioned = forms.ModelChoiceField(
        Collection.objects.all(),
        to_field_name="slug",
        label="Captioned pictures",
        empty_label="None",
        help_text="Only for “Captions first”. The paper used Wikipedia's.",
        required=False,
    )
    name = forms.CharField(max_length=200, help_text="Shown wherever an encoder is chosen.", required=False)
    encoder = forms.ChoiceField(choices=encoder_choices, label="Start from", required=False)
    epochs = forms.IntegerField(initial=EPOCHS, required=False, **LIMITS["epochs"])
    batch_size = forms.IntegerField(help_text="Empty for the setting's own.", required=False, **LIMITS["batch_size"])
    learning_rate = forms.FloatField(
        help_text="Empty for the setting's own.", required=False, **LIMITS["learning_rate"]
    )
