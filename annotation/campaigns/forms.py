"""The form that makes or changes a campaign. `checks` judges the values; this only collects them."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django import forms

from annotation.campaigns.editing import ALWAYS_EDITABLE
from annotation.models.campaigns import Campaign
from annotation.tasks.design import Design
from annotation.tasks.kind import kind_of
from enrich_site.models import User


class UncheckedChoicesField(forms.MultipleChoiceField):
    """Its choices follow other fields, so the operation checks them."""

    def valid_value(self, value: str) -> bool:
        return True


class SettingsForm(forms.ModelForm[Campaign]):
    """What can change at any time. It works on a blank campaign; `values` are for the real one."""

    use_required_attribute = False  # A browser cannot point at a required field in a closed panel.
    # The parts that follow other fields, which htmx fetches again: each one's element id, and its template.
    panels: dict[str, str] = {}

    class Meta:
        model = Campaign
        fields: tuple[str, ...] = ALWAYS_EDITABLE
        labels = {"reward": "Pay per person", "lease_minutes": "Minutes before idle work is offered again"}
        help_texts = {
            "name": "For you and your colleagues. Raters never see it.",
            "expected_minutes": "Shown to raters. With 0, Enrich’s own guess is shown.",
            "completion_code": "For those who finish.",
            "screen_out_code": "For those who fail the comprehension check twice.",
            "no_consent_code": "For those who decline.",
        }

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        self.campaign = campaign
        super().__init__(data, files, initial=forms.model_to_dict(campaign, self._meta.fields), label_suffix="")

    def clean_currency(self) -> str:
        return self.cleaned_data["currency"].upper()

    def values(self) -> dict[str, Any]:
        """For `create_campaign` or `update_campaign`."""
        return {name: self.cleaned_data[name] for name in self._meta.fields or ()}


class DraftForm(SettingsForm):
    """The settings of any draft. A kind of task subclasses it to add the fields that its items are made from."""

    question_template = ""  # the first fields, after the name
    items_template = ""  # the fields under "What raters see"
    planning_template = ""  # fields after "Raters and pay"
    instead_template = ""  # shown instead of the form, when there is nothing to make a campaign from

    class Meta(SettingsForm.Meta):
        fields = (*ALWAYS_EDITABLE, "raters_per_item", "items_per_rater", "recruitment", "seed", "show_guess")
        widgets = {"recruitment": forms.RadioSelect}

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        super().__init__(data, files, campaign, user)
        self.design = Design(**campaign.design)
        self.initial.update(asdict(self.design))
        noun = kind_of(campaign).item_noun
        self._describe("raters_per_item", f"Raters per {noun}", "Each is a different person.")
        self._describe("items_per_rater", f"{noun.capitalize()}s per rater", "With 0, as many as they like.")
        self._describe("recruitment", "Raters come by", "")
        self._describe("seed", "Seed", "The same seed draws the same sample.")
        self._describe(
            "show_guess", "Show raters the aligner’s guess", "It sways their answers, so the export records it."
        )

    def _describe(self, name: str, label: str, help_text: str) -> None:
        self.fields[name].label = label
        self.fields[name].help_text = help_text

    def set_choices(self, name: str, choices: Iterable[tuple[Any, str]]) -> None:
        field = self.fields[name]
        if isinstance(field, forms.ChoiceField):
            field.choices = list(choices)
        else:
            field.widget.choices = list(choices)


def form_for(campaign: Campaign, user: User, data: Any = None, files: Any = None) -> SettingsForm:
    if campaign.state != Campaign.State.DRAFT:
        return SettingsForm(data, files, campaign, user)
    return kind_of(campaign).draft_form(data, files, campaign, user)
