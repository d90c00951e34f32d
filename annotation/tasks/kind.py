"""What a kind of task provides. The kinds live in `annotation.kinds`, and `settings.TASK_KINDS` lists them."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from django.conf import settings
from django.utils.module_loading import import_string

from annotation.models.campaigns import Campaign
from annotation.models.items import Passage
from annotation.tasks.design import Design, Workload
from annotation.tasks.export import ExportTable
from annotation.tasks.items import PlannedItems
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import Question
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import Progress

SHARED_WORDING = Path(__file__).with_name("wording")


class TaskKind:
    """A subclass sets the attributes that have no value here and writes `plan_items`. The rest is optional."""

    # Wording
    purpose: str  # for a researcher who is choosing a kind
    welcome_title: str
    welcome_text: str
    prolific_name: str
    prolific_description: str
    wording_file: Path  # TOML, as `default_settings` describes
    item_noun = "item"
    page_noun = "page"

    # The researcher's pages
    draft_form: type[Any]  # a `campaigns.forms.DraftForm`
    practice_form: type[Any]  # a `campaigns.wording_forms.PracticeForm`
    next_step_template = ""  # more buttons for the overview of a launched campaign
    can_show_guess = False
    most_items_copied_at_once = 12_000  # A larger campaign is copied by a job.
    guessed_minutes = 1.0  # for one task

    # The rater's page, and the quality of the work on it
    page_class: type[TaskPage] = TaskPage
    can_take_back = False  # whether a rater may reopen their last page
    identical_run = 8  # This many pictures in a row with the same answers raise a flag.

    # What becomes of the answers
    compares_systems = False
    is_adjudicated = False
    analysis = "annotation.results.analysis.CampaignAnalysis"  # by name, because it needs NumPy
    export_tables: ClassVar[Mapping[str, ExportTable]] = {}  # by file name, beside those that every kind has

    def default_settings(self) -> dict[str, Any]:
        """Values for the fields of a new `Campaign`.

        `questions`, `comprehension` and `attention_checks` are lists for `parse_questions`. `practice` is
        {"text", "feedback", "answers": {question key: value}}. An empty list or dict turns that step off.
        """
        shared = tomllib.loads((SHARED_WORDING / "attention.toml").read_text("utf-8"))
        own = tomllib.loads(self.wording_file.read_text("utf-8"))
        return shared | own

    def follow_protocol(self, campaign: Campaign, keep: Collection[str]) -> list[str]:
        """After a change of protocol, swap the wording that nobody edited, but for the fields in `keep`.

        Returns the names of the fields that it changed.
        """
        return []

    def check_protocol(self, campaign: Campaign, questions: list[Question]) -> None:
        """Raise `InputError` unless the campaign's protocol can ask these questions."""
        if campaign.is_short:
            raise InputError("Only a rating campaign can have the short protocol.")

    def standard_guidelines(self, campaign: Campaign) -> str:
        """Those that describe the campaign's protocol."""
        return self.default_settings()["guidelines"]

    def why_not_ready(self, campaign: Campaign) -> str:
        """What has to be mended before this draft is launched, or nothing."""
        return ""

    def introduction(self, campaign: Campaign) -> str:
        """The sentence under the title of the raters' welcome page."""
        return self.welcome_text

    def suggested_design(self, query: Mapping[str, Any]) -> Design:
        """What the form for a new campaign starts from, given the query of its address."""
        return Design()

    def check_questions(self, questions: list[Question]) -> None:
        """Raise `InputError` unless the first question is still the one that the page's buttons answer."""
        if not self.page_class.main_question_key:
            return
        standard = Question.parse(self.default_settings()["questions"][0])
        first = questions[0]
        is_same = first.key == standard.key and first.kind == standard.kind and first.values == standard.values
        if not (is_same and first.required):
            choices = ", ".join(standard.values)
            raise InputError(f"The first question must stay “{standard.key}”, with {choices} to choose.")

    def check_practice(self, practice: dict[str, Any]) -> None:
        """Raise `InputError` for what this kind adds to a practice item, if that is wrong."""

    def check_design(self, campaign: Campaign, design: Design) -> None:
        """Raise `InputError` for choices that do not fit this kind or each other. It reads no data."""

    def check_access(self, design: Design, researcher: User) -> None:
        """Raise `InputError` if the design draws on something that this researcher may not see."""

    def check_sources(self, campaign: Campaign, design: Design) -> None:
        """Raise the errors of `plan_items` that are quick to find, so that nobody waits for a job to fail."""

    def is_small(self, design: Design) -> bool:
        """Whether preparing the items takes about a second at most, so that the researcher can wait for it."""
        return True

    def needs_model(self, campaign: Campaign, design: Design) -> bool:
        """Whether `plan_items` loads a model."""
        return False

    def plan_items(self, campaign: Campaign, design: Design, progress: Progress) -> PlannedItems:
        """The items that follow from the design, in the order in which raters get them. It stores nothing."""
        raise NotImplementedError

    def planned_system_names(self, design: Design) -> list[str]:
        """The names of the systems that `plan_items` would give."""
        return []

    def practice_passage(self, text: str) -> Passage:
        """The practice item's text, in the form that the page shows."""
        return Passage(text=text)

    def minutes_per_task(self, campaign: Campaign) -> float:
        """A rough guess, used only until the researcher gives a figure or somebody has done a task."""
        return self.guessed_minutes

    def workload(self, campaign: Campaign, design: Design) -> Workload | None:
        """What the planner needs to propose a design. It stores nothing."""
        return None

    def follow_progress(self, campaign: Campaign) -> None:
        """Called when a task is finished, inside the rater's request. So it may only queue work."""

    def publish(self, campaign: Campaign) -> None:
        """Hand what the campaign found to the other apps. It is called again after every change."""


def kind_named(name: str) -> TaskKind:
    return import_string(settings.TASK_KINDS[name])()


def kind_of(campaign: Campaign) -> TaskKind:
    return kind_named(campaign.kind)


def all_kinds() -> dict[str, TaskKind]:
    return {name: kind_named(name) for name in settings.TASK_KINDS}


def default_settings(kind_name: str) -> dict[str, Any]:
    return kind_named(kind_name).default_settings()


def default_consent() -> str:
    return (SHARED_WORDING / "consent.md").read_text("utf-8").strip()
