"""The planner's inputs."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from annotation.models.campaigns import Campaign
from annotation.tasks.kind import all_kinds


def pilots(visible: QuerySet[Campaign]) -> dict[str, Campaign]:
    """The launched campaigns that compare systems, by slug."""
    kinds = [name for name, kind in all_kinds().items() if kind.compares_systems]
    campaigns = visible.filter(kind__in=kinds).exclude(state=Campaign.State.DRAFT)
    return {campaign.slug: campaign for campaign in campaigns}


def _spread(label: str, help_text: str, initial: float) -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, initial=initial, min_value=0, max_value=1000)


class StudyPlanForm(forms.Form):
    """The planner's inputs, for the page, the API and the command. What is left empty keeps its initial value."""

    difference = forms.FloatField(
        label="Difference to detect",
        help_text="The smallest gap between two systems’ mean scores that matters to you. "
        "Relevance runs from 1 to 3; the paper's Gold led Local by 0.3.",
        initial=0.3,
        min_value=1e-6,
        max_value=1000,
    )
    power = forms.IntegerField(label="Chance of detecting it (%)", initial=80, min_value=50, max_value=99)
    pilot = forms.CharField(label="Pilot", help_text="A campaign whose ratings give the spread.", initial="")
    question = forms.CharField(label="Pilot's question", initial="")
    # The spread of local relevance in the ratings of Singh, Zouhar and Sachan (2023).
    section_spread = _spread("Spread between sections", "Standard deviation of the true gap between two systems.", 0.32)
    rater_spread = _spread("Spread between raters", "Standard deviation of the gap on one section.", 0.4)
    taste_spread = _spread("Spread of raters' tastes", "The part that a rater carries from section to section.", 0)
    systems = forms.IntegerField(initial=4, min_value=0, max_value=50)
    sections = forms.IntegerField(label="Sections you have in mind", initial=0, min_value=0, max_value=100_000)
    raters_per_item = forms.IntegerField(label="Raters per section", initial=4, min_value=1, max_value=1000)
    overlap = forms.IntegerField(label="Sections with one more rater", initial=0, min_value=0, max_value=100_000)
    items_per_rater = forms.IntegerField(
        label="Sections per rater",
        help_text="0 means as many as a person can do.",
        initial=1,
        min_value=0,
        max_value=100_000,
    )
    reward = forms.FloatField(label="Pay per rater", initial=0, min_value=0, max_value=1e6)
    currency = forms.CharField(initial="GBP", max_length=3)
    fee = forms.FloatField(
        label="Platform fee (%)", help_text="On top of the pay.", initial=0, min_value=0, max_value=500
    )
    # These serve only the proposal.
    runs = forms.RegexField(
        r"^\d{1,18}(,\d{1,18})*$",
        help_text="Their ids, as 3,4,7. With them, the cheapest design for their sections is proposed.",
        initial="",
        error_messages={"invalid": "Give the runs’ ids with commas between them, as 3,4,7."},
    )
    equal_budgets = forms.ChoiceField(
        label="Equally many pictures from each system",
        help_text="true or false.",
        choices=[("true", "true"), ("false", "false")],
        initial="true",
    )
    protocol = forms.ChoiceField(
        help_text="short or paper.", choices=Campaign.Protocol.choices, initial=Campaign.Protocol.SHORT.value
    )
    budget = forms.FloatField(
        label="Money to spend",
        help_text="Enrich proposes the design that finds the smallest gap for it.",
        initial=0,
        min_value=0,
        max_value=1e9,
    )
    hourly_pay = forms.FloatField(
        label="Pay per hour", help_text="Used while the pay per person is 0.", initial=9, min_value=0.01, max_value=1e6
    )

    def __init__(self, given: dict[str, Any]) -> None:
        data = {}
        for name, field in self.base_fields.items():
            is_empty = given.get(name) in (None, "")
            data[f"plan-{name}"] = field.initial if is_empty else given[name]
        # The prefix keeps these apart from the fields of a campaign's form.
        super().__init__(data, prefix="plan", label_suffix="")
        for field in self.fields.values():
            field.required = False
            field.widget.attrs["hx-preserve"] = True  # A new answer must not undo what is being typed.

    def clean_runs(self) -> list[int]:
        return [int(run_id) for run_id in self.cleaned_data["runs"].split(",") if run_id]

    def offer_pilots(self, campaigns: dict[str, Campaign]) -> None:
        self.fields["pilot"].widget = forms.Select(choices=[("", "None: assume a spread"), *campaigns.items()])

    def assumptions_edited(self) -> bool:
        self.is_valid()
        names = ("section_spread", "rater_spread", "taste_spread", "power", "fee", "hourly_pay")
        return any(self.cleaned_data.get(name) != self.fields[name].initial for name in names)

    @classmethod
    def described_fields(cls) -> list[tuple[str, forms.Field, str]]:
        """Each field with its name and a description, for the API's schema and the command's help."""
        described = []
        for name, field in cls.base_fields.items():
            label = field.label or name.title()
            described.append((name, field, f"{label}. {field.help_text}".strip()))
        return described
