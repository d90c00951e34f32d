from typing import Any

from django import forms

from assignment.models.runs import Run
from assignment.models.systems import Method
from assignment.runs.plan import MOST_PER_UNIT, SYSTEMS, Budget, Plan, Scope, TextUnit, default_budget
from enrich_site.tables.fields import encoding_field, table_input
from retrieval.encoders.registry import encoder_choices
from retrieval.models.books import Book
from retrieval.ranking.forms import BankForm

ABOUT = {
    Method.GOLD: "the book's own figures",
    Method.LOCAL: "each subsection's best matches",
    Method.GLOBAL: "covers the most concepts",
    Method.JOINT: "weighs matches against coverage",
    Method.ENRICH: "our method, with no repeats",
}


class ScoringForm(BankForm):
    quick = forms.BooleanField(
        label="Quick", required=False, help_text="Enrich reads less of the text: faster, and less often right."
    )


class PlanForm(ScoringForm):
    systems = forms.MultipleChoiceField(
        choices=[(system.value, f"{system.label}: {ABOUT[system]}") for system in SYSTEMS],
        widget=forms.CheckboxSelectMultiple,
    )
    chapters = forms.MultipleChoiceField(required=False)
    sections = forms.MultipleChoiceField(required=False)
    budget = forms.ChoiceField(label="Pictures per subsection", choices=Budget.choices, widget=forms.RadioSelect)
    per_subsection = forms.IntegerField(label="Number", min_value=1, max_value=MOST_PER_UNIT, initial=1, required=False)
    unit = forms.ChoiceField(label="Give pictures to each", choices=TextUnit.choices)
    scope = forms.ChoiceField(label="Cover concepts in", choices=Scope.choices)
    beta = forms.FloatField(label="β", required=False, help_text="The weight of coverage. Empty: the tuned default.")
    tau = forms.FloatField(label="τ", required=False, help_text="The match that covers a concept. Empty: tuned too.")
    encoder = forms.ChoiceField(required=False)

    def __init__(self, book: Book, data: Any = None) -> None:
        budget = default_budget(book)
        systems = [system for system in SYSTEMS if system != Method.GOLD or budget == Budget.GOLD]
        super().__init__(data, initial={"budget": budget, "systems": systems})
        self.book_sections = list(book.sections.all())
        self.offer("chapters", [(section.chapter, "") for section in self.book_sections])
        self.offer("sections", [(section.key, "") for section in self.book_sections])
        self.offer("encoder", encoder_choices())

    def plan(self) -> Plan:
        values = dict(self.cleaned_data)
        chapters = values.pop("chapters")
        values["sections"] = values["sections"] + [one.key for one in self.book_sections if one.chapter in chapters]
        if values["budget"] != Budget.FIXED:
            values["per_subsection"] = None
        return Plan(**values)


class UploadForm(forms.Form):
    label = forms.CharField(label="Name of the system", max_length=Run._meta.get_field("label").max_length)
    file = forms.FileField(label="Its assignment, as a CSV or Excel file", widget=table_input())
    encoding = encoding_field()
