from typing import Any

from django import forms

from annotation.judges.addresses import EXAMPLE, allowed_urls
from annotation.judges.sections import Reserve
from enrich_site.tables.fields import encoding_field, table_input


def key_field() -> forms.CharField:
    """Its field must have "token" in its name, which keeps it out of the forms that jobs remember."""
    return forms.CharField(
        label="Key",
        required=False,
        max_length=500,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Only if the server wants one. It is never shown again, and is in no export or backup.",
    )


class JudgeForm(forms.Form):
    name = forms.CharField(label="Name", max_length=100, help_text="What the results call it.")
    address = forms.ChoiceField(label="Where it answers", required=False)
    model = forms.CharField(label="Model", max_length=200, required=False, help_text="As its server knows it.")
    api_token = key_field()
    further_sections = forms.IntegerField(label="Further sections", min_value=0, required=False)

    def __init__(self, data: Any, reserve: Reserve) -> None:
        super().__init__(data, label_suffix="")
        urls = allowed_urls()
        choices = [(url, url) for url in urls] + [("", "Elsewhere: I will upload its answers")]
        self.fields["address"] = forms.ChoiceField(label="Where it answers", required=False, choices=choices)
        if urls:
            self.initial["address"] = urls[0]
        else:
            del self.fields["api_token"]
        self.fields["further_sections"].help_text = (
            f"Up to {reserve.most:,}, drawn at random from the same runs and never shown to raters. "
            "With them, a judge can narrow the intervals, "
            "unless the campaign ends before people have rated all of its own."
        )
        if not reserve.most:
            del self.fields["further_sections"]

    def clean_further_sections(self) -> int:
        return self.cleaned_data["further_sections"] or 0


class KeyForm(forms.Form):
    api_token = key_field()


class AnswersForm(forms.Form):
    file = forms.FileField(label="The filled-in questions.csv", widget=table_input())
    encoding = encoding_field()


class AddressForm(forms.Form):
    url = forms.CharField(label="Address", help_text=f"The part before /chat/completions, such as {EXAMPLE}.")
