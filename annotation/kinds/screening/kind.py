"""Screening: a quick yes or no on whether a paragraph mentions something that a picture shows."""

from pathlib import Path

from annotation.kinds.pairs.forms import PairsForm
from annotation.kinds.pairs.kind import PairKind
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import MATCH


class ScreeningPage(TaskPage):
    main_question_key = MATCH

    def words_to_read(self) -> int:
        return 0  # A screener is asked for no more than a glance.


class ScreeningForm(PairsForm):
    offers_screenings = False


class Screening(PairKind):
    purpose = "Does this paragraph mention what the picture shows? A quick yes or no."
    welcome_title = "Does the text mention the picture?"
    welcome_text = "You will see paragraphs beside pictures, and give each pair a quick yes or no."
    prolific_name = "Match pictures with paragraphs"
    prolific_description = "Decide quickly whether a paragraph mentions what a picture shows."
    wording_file = Path(__file__).with_name("wording.toml")

    draft_form = ScreeningForm
    next_step_template = "annotation/kinds/screening/next_step.html"
    guessed_minutes = 0.15

    page_class = ScreeningPage
    can_take_back = True  # One slip of the hand sends a page.
    identical_run = 50  # Long runs of "no" are normal.
    analysis = "annotation.kinds.screening.analysis.ScreeningAnalysis"
