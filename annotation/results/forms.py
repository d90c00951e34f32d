from django import forms

from annotation.results.importing import MAX_CAMPAIGN_NAME
from enrich_site.tables.fields import encoding_field


class RatingsImportForm(forms.Form):
    file = forms.FileField(
        label="Ratings",
        help_text="A zip of .jsonl files, or one such file.",
        widget=forms.FileInput({"accept": ".zip,.jsonl"}),
    )
    campaign = forms.CharField(
        label="Campaign name", max_length=MAX_CAMPAIGN_NAME, help_text="Use an earlier import's name to add to it."
    )
    encoding = encoding_field()
