from typing import Any

from django import forms
from django.db.models import Exists, OuterRef

from retrieval.captions.sets import set_names
from retrieval.encoders.registry import encoder_choices
from retrieval.models.evaluations import Evaluation
from retrieval.models.images import ORIGINAL_CAPTIONS, Collection, Entry
from retrieval.ranking.bank import NO_CAPTIONS
from retrieval.ranking.methods import BASELINE_METHOD, DEFAULT_METHOD, method_choices


class BankForm(forms.Form):
    """The choice of pictures and captions, which runs and evaluations share."""

    collections = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="Tick none to choose from all pictures."
    )
    caption_set = forms.ChoiceField(label="Captions", required=False, initial=ORIGINAL_CAPTIONS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        caption_sets = []
        for name in set_names():
            label = "As imported" if name == ORIGINAL_CAPTIONS else name
            caption_sets.append((name, label))
        caption_sets.append((NO_CAPTIONS, "None: pixels only"))
        with_pictures = Collection.objects.filter(Exists(Entry.objects.filter(collection=OuterRef("pk"))))
        self.offer("collections", with_pictures.values_list("slug", "name"))
        self.offer("caption_set", caption_sets)

    def offer(self, name: str, choices: Any) -> None:
        """Set a field's choices, as pairs of value and label."""
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices)


class RankingEvaluationForm(BankForm):
    methods = forms.MultipleChoiceField(
        choices=method_choices, initial=[BASELINE_METHOD, DEFAULT_METHOD], widget=forms.CheckboxSelectMultiple
    )
    encoders = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    sample = forms.IntegerField(
        label="Sections",
        min_value=1,
        required=False,
        help_text="The size of a fixed sample of the illustrated sections. Empty: all of them.",
    )
    field_order = ["methods", "encoders", "sample"]

    def __init__(self, data: Any = None, like: Evaluation | None = None) -> None:
        """It starts with the settings of `like`, so that the next evaluation differs only in what is changed."""
        encoders = encoder_choices()
        default_encoder, _ = encoders[0]
        initial = _settings_of(like, encoders) if like else {"encoders": [default_encoder]}
        super().__init__(data, initial=initial)
        self.offer("encoders", encoders)


def _settings_of(evaluation: Evaluation, encoders: list[tuple[str, str]]) -> dict[str, Any]:
    """The form's initial values that repeat an evaluation. `encoders` are its choices."""
    # The oldest rows hold only their encoder's label.
    names = {label: name for name, label in encoders}
    return {
        "methods": [row["method"] for row in evaluation.rows],
        "encoders": [row.get("encoder_name") or names.get(row["encoder"]) for row in evaluation.rows],
        "sample": evaluation.sample,
        "collections": evaluation.collections,
        "caption_set": evaluation.bank["caption_set"],
    }
