from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import Any

from django import forms
from django.db.models import Count

from annotation.campaigns.queries import campaigns_of
from annotation.kinds.rating.runs import ChosenRuns
from annotation.kinds.sections import SECTION_MODES, SectionsForm
from annotation.models.campaigns import Campaign
from annotation.results.plan_forms import StudyPlanForm, pilots
from annotation.tasks.design import Design, Workload
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import parse_questions
from assignment.models.runs import Run
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.models.books import Section

GOALS = {
    "gap": "Find a gap between the systems, as cheaply as possible",
    "budget": "Learn the most for the money that I have",
    "own": "I will set the numbers myself",
}
# Fields of this form that the planner takes under the same names.
PLANNED_WITH = ("items_per_rater", "reward", "currency")


@dataclass(frozen=True)
class Planning:
    plan: dict[str, Any] = field(default_factory=dict)
    given: dict[str, Any] = field(default_factory=dict)  # the planner's inputs
    problem: str = ""  # why there is no plan


class RatingForm(SectionsForm):
    question_template = "annotation/kinds/rating/question_fields.html"
    items_template = "annotation/kinds/rating/items_fields.html"
    planning_template = "annotation/kinds/rating/planning_fields.html"
    panels = {
        **SectionsForm.panels,
        "size": "annotation/kinds/rating/_section_count.html",
        "primary": "annotation/kinds/rating/_primary.html",
        "proposal": "annotation/kinds/rating/_proposal.html",
    }

    goal = forms.ChoiceField(label="Goal", choices=GOALS, widget=forms.RadioSelect, required=False)
    protocol = forms.ChoiceField(
        label="How raters judge",
        help_text="In the short protocol, an answer counts for every system that chose that picture. "
        "The standard guidelines follow this choice; any that you rewrote stay as they are.",
        choices=Campaign.Protocol.choices,
        widget=forms.RadioSelect,
        required=False,
    )
    overlap = forms.IntegerField(
        label="Sections with one more rater",
        help_text="To measure agreement.",
        min_value=0,
        max_value=100_000,
        required=False,
    )
    stop_when_settled = forms.BooleanField(
        label="Stop as soon as this comparison has a winner",
        help_text="Raters at work finish and get their code. Other comparisons may be left open.",
        required=False,
    )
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
        runs = runs.prefetch_related("sections", "book__sections")
        self.all_runs = list(runs.order_by("book__title", "book__slug", "-pk"))
        if not self.all_runs:
            self.instead_template = "annotation/kinds/rating/no_runs.html"
        self.set_choices("runs", [(run.pk, run.label) for run in self.all_runs])
        self._set_up_primary_comparison(campaign)
        self.set_choices("section_mode", (SECTION_MODES | {"all": "All of them, or as many as are proposed"}).items())
        self.initial["protocol"] = campaign.protocol
        self.initial["goal"] = "own" if campaign.pk else "gap"  # A draft's numbers must not change unasked.
        self.visible_campaigns = campaigns_of(user)

    def _set_up_primary_comparison(self, campaign: Campaign) -> None:
        questions = [("", "None")]
        for question in parse_questions(campaign.questions):
            if question.scored:
                questions.append((question.key, question.key.replace("_", " ").capitalize()))
        self.set_choices("primary_question", questions)
        self.initial["primary_question"] = campaign.primary_comparison.get("question", "")

        compared = campaign.primary_comparison.get("systems", self.system_names)
        for field_name in ("primary_first", "primary_second"):
            self.set_choices(field_name, [(name, name) for name in self.system_names])
        for field_name, name in zip(("primary_first", "primary_second"), compared, strict=False):
            self.initial[field_name] = name

    @cached_property
    def run_ids(self) -> set[int]:
        """Of the runs that are ticked."""
        ticked = {str(value) for value in self["runs"].value() or ()}
        return {run.pk for run in self.all_runs if str(run.pk) in ticked}

    @cached_property
    def chosen_runs(self) -> ChosenRuns:
        return ChosenRuns(self.run_ids)

    @cached_property
    def system_names(self) -> list[str]:
        """Empty while the ticked runs cannot be rated together."""
        try:
            return self.chosen_runs.system_names
        except InputError:
            return []

    @property
    def runs_by_book(self) -> list[dict[str, Any]]:
        books = []
        for _, group in groupby(self.all_runs, lambda run: run.book.slug):
            runs = list(group)
            has_ticks = any(run.pk in self.run_ids for run in runs)
            books.append({"title": runs[0].book.title, "runs": runs, "has_ticks": has_ticks})
        return books

    def usable_sections(self) -> list[Section]:
        return self.chosen_runs.usable_sections(bool(self["equal_budgets"].value()))

    @property
    def has_own_numbers(self) -> bool:
        return self["goal"].value() not in ("gap", "budget")

    @property
    def section_count(self) -> int:
        if self.has_own_numbers or self.planning.problem:
            return super().section_count
        return int(self.planning.plan["proposal"]["section_sample"])

    @cached_property
    def plan_form(self) -> StudyPlanForm:
        """The planner's own fields, as they are shown."""
        form = StudyPlanForm(self._typed_for_planner())
        form.offer_pilots(pilots(self.visible_campaigns))
        return form

    def _typed_for_planner(self) -> dict[str, Any]:
        return {name: self.data.get(f"plan-{name}") for name in StudyPlanForm.base_fields}

    @cached_property
    def planning(self) -> Planning:
        """The planner's answer to the form as it is filled in."""
        from annotation.results.planner import make_plan

        planner = StudyPlanForm(self._planner_inputs())
        try:
            self._check_ready_to_plan(planner)
            plan = make_plan(planner, self.visible_campaigns, filters={}, work=self._workload())
        except InputError as error:
            return Planning(problem=str(error))
        return Planning(plan, planner.cleaned_data)

    def _planner_inputs(self) -> dict[str, Any]:
        inputs = self._typed_for_planner()
        for name in PLANNED_WITH:
            inputs[name] = self[name].value()
        if inputs["pilot"]:
            inputs["question"] = self["primary_question"].value()
        if self["goal"].value() != "budget":
            inputs["budget"] = 0
        if self.has_own_numbers or self["section_mode"].value() != "all":
            inputs["sections"] = super().section_count
        if self.has_own_numbers:
            inputs["raters_per_item"] = self["raters_per_item"].value()
            inputs["overlap"] = self["overlap"].value()
        return inputs

    def _check_ready_to_plan(self, planner: StudyPlanForm) -> None:
        if self["goal"].value() == "budget" and planner.is_valid() and not planner.cleaned_data["budget"]:
            raise InputError("Say how much money you have.")
        if self["section_mode"].value() == "hand" and not self["sections"].value():
            raise InputError("Tick the sections to use.")

    def _workload(self) -> Workload | None:
        is_by_hand = self["section_mode"].value() == "hand"
        design = Design(
            runs=sorted(self.run_ids),
            equal_budgets=bool(self["equal_budgets"].value()),
            sections=self["sections"].value() if is_by_hand else [],
        )
        protocol = self["protocol"].value() or self.campaign.protocol
        planned = Campaign(kind=self.campaign.kind, questions=self.campaign.questions, protocol=protocol)
        return kind_of(planned).workload(planned, design)

    def _proposed_values(self) -> dict[str, Any]:
        if self.planning.problem:
            raise InputError(self.planning.problem)
        proposal = self.planning.plan["proposal"]
        values = {"raters_per_item": proposal["raters_per_item"], "overlap": proposal["overlap"]}
        takes_all = proposal["section_sample"] == proposal["usable_sections"]
        if self.cleaned_data["section_mode"] == "all" and not takes_all:
            values["section_sample"] = proposal["section_sample"]
        if self.cleaned_data["goal"] == "budget":
            values["reward"] = Decimal(f"{proposal['pay_per_rater']:.2f}")
        return values

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        values = super().values()
        values["runs"] = sorted(given["runs"])
        values["equal_budgets"] = given["equal_budgets"]
        values["protocol"] = given["protocol"] or self.campaign.protocol
        values["overlap"] = given["overlap"] or 0
        values["stop_when_settled"] = given["stop_when_settled"] and bool(given["primary_question"])
        if not self.has_own_numbers:
            values.update(self._proposed_values())
        values["primary_comparison"] = {}
        if given["primary_question"]:
            systems = [given["primary_first"], given["primary_second"]]
            values["primary_comparison"] = {"question": given["primary_question"], "systems": systems}
        return values
