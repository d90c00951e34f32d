"""The form that makes or changes a campaign. `checks` judges the values; this only collects them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.db.models import Count

from annotation.campaigns.design import Design, Pairing, Selection, Stratum, reference
from annotation.campaigns.editing import ALWAYS_EDITABLE
from annotation.campaigns.pair_items import illustrated_sections
from annotation.campaigns.queries import campaigns_of
from annotation.campaigns.rating_items import Systems
from annotation.models.campaigns import Campaign
from annotation.tasks.questions import parse_questions
from assignment.models.runs import Run
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.tables.fields import encoding_field, table_input
from retrieval.books.queries import current_books
from retrieval.models.books import Section

SECTION_MODES = {"all": "All of them", "sample": "A random sample", "hand": "Picked by hand"}
SOURCES = {
    "books": "Books, with their own pictures",
    "screening": "Pairs that passed a screening",
    "pairs_file": "A CSV or Excel file",
}


class ListField(forms.MultipleChoiceField):
    """Its choices follow other fields, so the operation checks them."""

    def valid_value(self, value: str) -> bool:
        return True


class SettingsForm(forms.ModelForm[Campaign]):
    """What can change at any time. It works on a blank campaign; `values` are for the real one."""

    use_required_attribute = False  # A browser cannot point at a required field in a closed panel.

    class Meta:
        model = Campaign
        fields: tuple[str, ...] = ALWAYS_EDITABLE
        labels = {"reward": "Pay per person", "lease_minutes": "Minutes before idle work is offered again"}
        help_texts = {
            "name": "For you and your colleagues. Raters never see it.",
            "expected_minutes": "Shown to raters. With 0, none is shown.",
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
        return {name: self.cleaned_data[name] for name in self._meta.fields or ()}


class DraftForm(SettingsForm):
    section_mode = forms.ChoiceField(label="Sections", choices=SECTION_MODES, widget=forms.RadioSelect)
    section_sample = forms.IntegerField(label="Sections in the sample", min_value=1, required=False)
    stratify_by = forms.ChoiceField(label="Spread", choices=Stratum.choices)
    sections = ListField(required=False)

    class Meta(SettingsForm.Meta):
        fields = (*ALWAYS_EDITABLE, "raters_per_item", "items_per_rater", "recruitment", "seed", "show_guess")
        widgets = {"recruitment": forms.RadioSelect}

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        super().__init__(data, files, campaign, user)
        self.design = design = Design(**campaign.design)
        mode = "hand" if design.sections else "sample" if design.section_sample else "all"
        optional = {"section_sample": design.section_sample or None, "pair_limit": design.pair_limit or None}
        self.initial.update(asdict(design) | optional, section_mode=mode)
        unit = "section" if campaign.kind == Campaign.Kind.RATING else "pair"
        for name, (label, help_text) in {
            "raters_per_item": (f"Raters per {unit}", "Each is a different person."),
            "items_per_rater": (f"{unit.capitalize()}s per rater", "With 0, as many as they like."),
            "recruitment": ("Raters come by", ""),
            "seed": ("Seed", "The same seed draws the same sample."),
            "show_guess": ("Show raters the aligner’s guess", "It sways their answers, so the export records it."),
        }.items():
            self.fields[name].label, self.fields[name].help_text = label, help_text

    def values(self) -> dict[str, Any]:
        return super().values() | self._section_choice()

    def _section_choice(self) -> dict[str, Any]:
        mode, given = self.cleaned_data["section_mode"], self.cleaned_data
        if mode == "hand" and not given["sections"]:
            raise InputError("Tick the sections to use.")
        if mode == "sample" and not given["section_sample"]:
            raise InputError("Say how many sections to sample.")
        return {
            "sections": given["sections"] if mode == "hand" else [],
            "section_sample": given["section_sample"] if mode == "sample" else 0,
            "stratify_by": given["stratify_by"],
        }

    def _offer(self, name: str, choices: Iterable[tuple[Any, str]]) -> None:
        field = self.fields[name]
        (field if isinstance(field, forms.ChoiceField) else field.widget).choices = list(choices)

    def _usable_sections(self) -> list[Section]:
        raise NotImplementedError

    @cached_property
    def usable(self) -> dict[str, Any]:
        """The sections that the form's present runs or books allow, or why there are none."""
        try:
            sections = self._usable_sections()
        except InputError as error:
            return {"problem": str(error), "sections": []}
        ticked = set(self["sections"].value() or ())
        rows = [{"section": each, "value": reference(each), "ticked": reference(each) in ticked} for each in sections]
        return {"sections": rows}

    @property
    def section_count(self) -> int:
        mode, sample = self["section_mode"].value(), str(self["section_sample"].value())
        if mode == "sample" and sample.isdecimal():
            return min(int(sample), len(self.usable["sections"]))
        return sum(mode != "hand" or row["ticked"] for row in self.usable["sections"])


class RatingForm(DraftForm):
    runs = forms.TypedMultipleChoiceField(coerce=int, error_messages={"required": "Choose the runs to rate."})
    equal_budgets = forms.BooleanField(
        label="Show equally many pictures from each system",
        help_text="Fewer pictures raise a system’s mean. With this, those with more keep their best-scored. "
        "Gold and Curated have no scores, so they cannot be trimmed.",
        required=False,
    )
    primary_question = forms.ChoiceField(label="Question", required=False)
    primary_first = forms.CharField(label="This system", required=False, widget=forms.Select)
    primary_second = forms.CharField(label="Against", required=False, widget=forms.Select)

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        super().__init__(data, files, campaign, user)
        runs = Run.objects.select_related("book", "system").annotate(section_count=Count("sections"))
        self.all_runs = list(runs.order_by("book__title", "book__slug", "-pk"))
        self._offer("runs", ((run.pk, run.label) for run in self.all_runs))
        scored = [each.key for each in parse_questions(campaign.questions) if each.scored]
        self._offer("primary_question", [("", "None"), *((key, key.replace("_", " ").capitalize()) for key in scored)])
        names = self.systems.names if self.systems else []
        first, second = campaign.primary_comparison.get("systems", [*names, "", ""][:2])
        self.initial.update(primary_first=first, primary_second=second)
        self.initial["primary_question"] = campaign.primary_comparison.get("question", "")
        for name in ("primary_first", "primary_second"):
            self._offer(name, zip(names, names, strict=True))

    @cached_property
    def run_ids(self) -> set[int]:
        ticked = set(map(str, self["runs"].value() or ()))
        return {run.pk for run in self.all_runs if str(run.pk) in ticked}

    @cached_property
    def systems(self) -> Systems | None:
        with suppress(InputError):
            return Systems(self.run_ids)
        return None

    @property
    def books(self) -> list[dict[str, Any]]:
        grouped = [list(runs) for _, runs in groupby(self.all_runs, lambda run: run.book.slug)]
        return [{"runs": runs, "ticked": sum(run.pk in self.run_ids for run in runs)} for runs in grouped]

    def _usable_sections(self) -> list[Section]:
        return (self.systems or Systems(self.run_ids)).usable_sections(bool(self["equal_budgets"].value()))

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        primary = {"question": given["primary_question"], "systems": [given["primary_first"], given["primary_second"]]}
        return super().values() | {
            "runs": sorted(given["runs"]),
            "equal_budgets": given["equal_budgets"],
            "primary_comparison": primary if given["primary_question"] else {},
        }


class PairsForm(DraftForm):
    source = forms.ChoiceField(label="Pairs come from", choices=SOURCES, widget=forms.RadioSelect)
    books = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    screening = forms.ChoiceField(help_text="A pair passes if any screener said yes.", required=False)
    pairs_file = forms.FileField(
        label="File",
        help_text="Columns: text and image (a picture’s name as imported). Optional: id, title, book and subject.",
        required=False,
        widget=table_input(),
    )
    encoding = encoding_field()
    pairing = forms.ChoiceField(label="Pair each picture with", choices=Pairing.choices)
    pair_selection = forms.ChoiceField(label="Of those pairs, use", choices=Selection.choices, widget=forms.RadioSelect)
    pair_limit = forms.IntegerField(label="How many pairs", min_value=1, required=False)

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        super().__init__(data, files, campaign, user)
        self._offer("books", current_books().values_list("slug", "title"))
        screenings = campaigns_of(user).filter(kind=Campaign.Kind.SCREENING).exclude(state=Campaign.State.DRAFT)
        offered = dict(screenings.values_list("slug", "name"))
        if self.design.screening:  # Perhaps a colleague's.
            offered.setdefault(self.design.screening, self.design.screening)
        self._offer("screening", offered.items())
        if campaign.kind == Campaign.Kind.SCREENING or not offered:
            self._offer("source", [entry for entry in SOURCES.items() if entry[0] != "screening"])
        self.initial["source"] = next((source for source in SOURCES if getattr(self.design, source)), "books")
        if self.design.pairs_file:
            self.fields["pairs_file"].label = f"File, to replace {PurePosixPath(self.design.pairs_file).name}"

    def _usable_sections(self) -> list[Section]:
        if not (books := self["books"].value()):
            raise InputError("Choose a book.")
        return illustrated_sections(books)

    def _section_choice(self) -> dict[str, Any]:
        from_books = self.cleaned_data["source"] == "books"
        return super()._section_choice() if from_books else {"sections": [], "section_sample": 0}

    def values(self) -> dict[str, Any]:
        given, source = self.cleaned_data, self.cleaned_data["source"]
        return super().values() | {
            **{each: given[each] if each == source and given[each] else getattr(Design(), each) for each in SOURCES},
            "encoding": given["encoding"],
            "pairing": given["pairing"],
            "pair_selection": given["pair_selection"],
            "pair_limit": 0 if given["pair_selection"] == Selection.ALL else given["pair_limit"] or 0,
        }


def form_for(campaign: Campaign, user: User, data: Any = None, files: Any = None) -> SettingsForm:
    if campaign.state != Campaign.State.DRAFT:
        return SettingsForm(data, files, campaign, user)
    return (RatingForm if campaign.kind == Campaign.Kind.RATING else PairsForm)(data, files, campaign, user)
