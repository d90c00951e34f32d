"""Rating: people judge the pictures that several systems chose for a section, blind."""

import random
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from django.utils.html import linebreaks
from django.utils.translation import gettext

from annotation.campaigns.wording_forms import PracticeForm
from annotation.kinds import sections
from annotation.kinds.jobs import queue_check
from annotation.kinds.rating.forms import RatingForm
from annotation.kinds.rating.items import check_budgets, plan_sections
from annotation.kinds.rating.publishing import publish_ratings
from annotation.kinds.rating.runs import ChosenRuns, latest_runs
from annotation.kinds.rating.workload import minutes_per_section, workload_of
from annotation.models.campaigns import Campaign
from annotation.models.items import Passage
from annotation.rating import short_protocol
from annotation.tasks.design import Design, PairSelection, Workload
from annotation.tasks.items import PlannedItems
from annotation.tasks.kind import TaskKind
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import Question, parse_questions
from assignment.models.runs import Placement
from enrich_site.errors import InputError
from enrich_site.progress import Progress

SHORT_WORDING = Path(__file__).with_name("short_wording.toml")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


class RatingPage(TaskPage):
    """One system's pictures, in the paper's protocol. The short one has its pages in `rating.short_pages`."""

    template = "annotation/kinds/rating/page.html"
    has_second_pass = True
    shows_earlier_pictures = True


class Rating(TaskKind):
    purpose = "Which system picks better pictures? Raters judge each one’s choice for a section, blind."
    welcome_title = "Which pictures help a textbook?"
    welcome_text = "You will read sections of a textbook and judge the pictures chosen for them."
    prolific_name = "Rate pictures for a textbook"
    prolific_description = "Read part of a textbook and judge how well pictures fit it."
    wording_file = Path(__file__).with_name("wording.toml")
    item_noun = "section"
    page_noun = "set"

    draft_form = RatingForm
    practice_form = PracticeForm
    most_items_copied_at_once = sections.FEW_SECTIONS
    page_class = RatingPage
    compares_systems = True
    analysis = "annotation.kinds.rating.analysis.RatingAnalysis"

    def default_settings(self) -> dict[str, Any]:
        short_wording = tomllib.loads(SHORT_WORDING.read_text("utf-8"))
        return super().default_settings() | short_wording | {"protocol": Campaign.Protocol.SHORT.value}

    def follow_protocol(self, campaign: Campaign, keep: Collection[str]) -> list[str]:
        short = self.default_settings()
        paper = super().default_settings()
        old = paper if campaign.is_short else short
        new = short if campaign.is_short else paper
        changed = []
        old_guidelines = old["guidelines"].strip()
        if "guidelines" not in keep and old_guidelines in campaign.guidelines:
            # What a researcher wrote before or after them stays.
            campaign.guidelines = campaign.guidelines.replace(old_guidelines, new["guidelines"].strip())
            changed.append("guidelines")
        asked = {question.key for question in parse_questions(campaign.questions)}
        can_practise = set(new["practice"]["answers"]) <= asked
        if "practice" not in keep and campaign.practice == old["practice"] and can_practise:
            campaign.practice = new["practice"]
            changed.append("practice")
        return changed

    def standard_guidelines(self, campaign: Campaign) -> str:
        wording = self.default_settings() if campaign.is_short else super().default_settings()
        return wording["guidelines"]

    def why_not_ready(self, campaign: Campaign) -> str:
        """The headings of the standard guidelines name their protocol's steps, and outlast most edits."""
        other = super().default_settings() if campaign.is_short else self.default_settings()
        for heading in HEADING.findall(other["guidelines"]):
            if heading in campaign.guidelines:
                return (
                    f"The guidelines describe the other protocol: raters will meet no “{heading}”. "
                    "Reword them under Wording, which also shows the standard ones for this protocol."
                )
        return ""

    def check_protocol(self, campaign: Campaign, questions: list[Question]) -> None:
        if campaign.is_short:
            short_protocol.check_questions(questions)

    def introduction(self, campaign: Campaign) -> str:
        if campaign.items_per_rater == 1:
            return gettext("You will read a section of a textbook and judge the pictures chosen for it.")
        return self.welcome_text

    def suggested_design(self, query: Mapping[str, Any]) -> Design:
        return Design(runs=latest_runs(query.get("book", "")))

    def check_design(self, campaign: Campaign, design: Design) -> None:
        if design.pair_sources or design.pair_selection != PairSelection.ALL:
            raise InputError("A rating campaign is made from runs, not from pairs.")

    def check_sources(self, campaign: Campaign, design: Design) -> None:
        runs = ChosenRuns(design.runs)
        chosen = sections.choose_sections(runs.usable_sections(design.equal_budgets), design, campaign.seed)
        if design.equal_budgets:
            check_budgets(runs, chosen)

    def is_small(self, design: Design) -> bool:
        illustrated = Placement.objects.filter(run__in=design.runs).order_by().values("subsection__section").distinct()
        most_sections = design.section_sample or len(design.sections) or illustrated.count()
        return most_sections <= sections.FEW_SECTIONS

    def plan_items(self, campaign: Campaign, design: Design, progress: Progress) -> PlannedItems:
        runs = ChosenRuns(design.runs)
        chosen = sections.choose_sections(runs.usable_sections(design.equal_budgets), design, campaign.seed)
        planned = plan_sections(runs, chosen, design.equal_budgets, progress)
        if design.overlap or design.stop_when_settled:  # The first sections must stand for all of them.
            random.Random(campaign.seed).shuffle(planned.items)
        return planned

    def workload(self, campaign: Campaign, design: Design) -> Workload:
        return workload_of(campaign, design)

    def follow_progress(self, campaign: Campaign) -> None:
        queue_check(campaign)

    def planned_system_names(self, design: Design) -> list[str]:
        return ChosenRuns(design.runs).system_names

    def publish(self, campaign: Campaign) -> None:
        publish_ratings(campaign)

    def practice_passage(self, text: str) -> Passage:
        return Passage(subsections=[{"key": "", "title": "", "html": linebreaks(text, autoescape=True)}])

    def minutes_per_task(self, campaign: Campaign) -> float:
        return minutes_per_section(campaign)
