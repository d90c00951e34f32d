from typing import Any

from django import forms

from assignment.models.systems import MAX_LABEL, Method
from assignment.runs.options import RunOption
from assignment.runs.plan import OPTIONS, SYSTEMS, Budget, Plan, default_budget
from enrich_site.tables.fields import encoding_field, table_input
from retrieval.encoders.registry import encoder_choices
from retrieval.models.books import Book
from retrieval.models.refits import Refit
from retrieval.ranking.forms import BankForm

# The page lays these out itself. Every other option stands under "Method settings".
LAID_OUT = ("systems", "sections", "budget", "per_subsection", "about", "collections", "caption_set", "ranker")


def form_field(option: RunOption) -> forms.Field:
    """A text option is a choice: among its own choices, or among those that the form offers from the database."""
    if option.kind is bool:
        return forms.BooleanField(label=option.label, help_text=option.help, required=False)
    if option.kind is float:
        return forms.FloatField(label=option.label, help_text=option.help, required=False)
    if option.kind is int:
        low = option.limits.low if option.limits else None
        high = option.limits.high if option.limits else None
        return forms.IntegerField(label=option.label, min_value=low, max_value=high, required=False)
    required = bool(option.choices)
    if option.one_of_many:
        ticks = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(label=option.label, choices=option.choices, required=required, widget=ticks)
    return forms.ChoiceField(label=option.label, choices=option.choices, required=required)


class ScoringForm(BankForm):
    """The options that decide a book's scores."""

    quick = form_field(OPTIONS["quick"])
    ranker = form_field(OPTIONS["ranker"])

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.refits = Refit.objects.offered(Refit.Kind.RANKER).defer("seen")
        self.offer("ranker", [("", "Built-in"), *((refit.name, refit.label) for refit in self.refits)])


class RunPlanForm(ScoringForm):
    chapters = forms.MultipleChoiceField(required=False)

    def __init__(self, book: Book, data: Any = None) -> None:
        budget = default_budget(book)
        systems = list(SYSTEMS)
        if budget != Budget.GOLD:
            systems.remove(Method.GOLD)
        super().__init__(data, initial={"systems": systems, "budget": budget, "per_subsection": 1})

        for name, option in OPTIONS.items():
            if name not in self.fields:
                self.fields[name] = form_field(option)
        self.fields["budget"].widget = forms.RadioSelect(choices=OPTIONS["budget"].choices)
        self.book_sections = list(book.sections.all())
        self.offer("chapters", [(section.chapter, "") for section in self.book_sections])
        self.offer("sections", [(section.key, "") for section in self.book_sections])
        self.offer("encoder", encoder_choices())

    def method_settings(self) -> list[forms.BoundField]:
        return [self[name] for name in OPTIONS if name not in LAID_OUT]

    def plan(self) -> Plan:
        values = {name: self.cleaned_data[name] for name in OPTIONS}
        chapters = self.cleaned_data["chapters"]
        in_chapters = [section.key for section in self.book_sections if section.chapter in chapters]
        values["sections"] = values["sections"] + in_chapters
        if values["budget"] != Budget.FIXED:
            values["per_subsection"] = None
        if values["budget"] != Budget.PREDICTED:
            values["about"] = None
        return Plan(**values)


class RunUploadForm(forms.Form):
    label = forms.CharField(label="Name of the system", max_length=MAX_LABEL)
    file = forms.FileField(label="Its assignment, as a CSV or Excel file", widget=table_input())
    encoding = encoding_field()
