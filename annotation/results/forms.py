from django import forms

from annotation.results.importing import MAX_CAMPAIGN_NAME
from enrich_site.tables.fields import encoding_field


class RatingsImportForm(forms.Form):
    file = forms.FileField(
        label="Ratings",
        help_text="A zip of .jsonl files, one such file, or an exported answers.csv.",
        widget=forms.FileInput({"accept": ".zip,.jsonl,.csv,.xlsx"}),
    )
    campaign = forms.CharField(
        label="Campaign name", max_length=MAX_CAMPAIGN_NAME, help_text="Use an earlier import's name to add to it."
    )
    encoding = encoding_field()
