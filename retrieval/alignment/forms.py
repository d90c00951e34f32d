from django import forms
from django.http import QueryDict

from enrich_site.tables.fields import encoding_field, table_input
from retrieval.alignment.methods import USUAL_METHODS
from retrieval.alignment.refits import aligner_choices
from retrieval.captions.sets import set_names
from retrieval.models.images import ORIGINAL_CAPTIONS


class LanguageForm(forms.Form):
    caption_sets = forms.MultipleChoiceField(
        choices=lambda: [(name, name) for name in set_names()],
        initial=[ORIGINAL_CAPTIONS],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    sample = forms.IntegerField(
        label="Articles to use",
        help_text="A fixed sample, the same each time. Leave it empty to use all.",
        initial=20,
        min_value=1,
        required=False,
    )

    def __init__(self, data: QueryDict | None):
        # This form and the next share a page, so their fields need different ids.
        super().__init__(data, auto_id=f"{type(self).__name__}_%s", label_suffix="")


class AlignerEvaluationForm(LanguageForm):
    field_order = ["methods"]
    methods = forms.MultipleChoiceField(
        label="Aligners",
        help_text="ViLT reads every pair on its own, which is slow without a GPU.",
        choices=aligner_choices,
        initial=USUAL_METHODS,
        widget=forms.CheckboxSelectMultiple,
    )


class MatchImportForm(forms.Form):
    file = forms.FileField(label="CSV or Excel file", label_suffix="", widget=table_input())
    encoding = encoding_field()
