from functools import cached_property
from itertools import groupby
from typing import Any

from django import forms
from django.db.models import Count

from annotation.kinds.rating.runs import ChosenRuns
from annotation.kinds.sections import SectionsForm
from annotation.models.campaigns import Campaign
from annotation.tasks.questions import parse_questions
from assignment.models.runs import Run
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.models.books import Section


class RatingForm(SectionsForm):
    items_template = "annotation/kinds/rating/items_fields.html"
    planning_template = "annotation/kinds/rating/planning_fields.html"
    panels = {
        **SectionsForm.panels,
        "size": "annotation/kinds/rating/_section_count.html",
        "primary": "annotation/kinds/rating/_primary.html",
    }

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

    def _set_up_primary_comparison(self, campaign: Campaign) -> None:
        questions = [("", "None")]
        for question in parse_questions(campaign.questions):
            if question.scored:
                questions.append((question.key, question.key.replace("_", " ").capitalize()))
        self.set_choices("primary_question", questions)
        self.initial["primary_question"] = campaign.primary_comparison.get("question", "")

        compared = campaign.primary_comparison.get("systems", self.system_names)
        for field in ("primary_first", "primary_second"):
            self.set_choices(field, [(name, name) for name in self.system_names])
        for field, name in zip(("primary_first", "primary_second"), compared, strict=False):
            self.initial[field] = name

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

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        values = super().values()
        values["runs"] = sorted(given["runs"])
        values["equal_budgets"] = given["equal_budgets"]
        values["primary_comparison"] = {}
        if given["primary_question"]:
            systems = [given["primary_first"], given["primary_second"]]
            values["primary_comparison"] = {"question": given["primary_question"], "systems": systems}
        return values
