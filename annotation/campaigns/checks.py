"""Refusing settings that would go wrong only once raters have arrived."""

import re
from typing import Any

from annotation.models.campaigns import Campaign
from annotation.tasks.design import Design
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import SEPARATOR, Question, parse_questions
from enrich_site.errors import InputError

RANGES = {"raters_per_item": (1, 1000), "lease_minutes": (1, 20_160), "expected_minutes": (0, 1440)}
MAX_WORDING = 50_000


def check_campaign(campaign: Campaign, redesigned: bool) -> None:
    """Raise `InputError` for the first wrong setting. `redesigned`: the design is not that of the stored items."""
    _check_numbers(campaign)
    if campaign.state != Campaign.State.DRAFT:
        return
    kind = kind_of(campaign)
    questions = _check_wording(campaign)
    kind.check_questions(questions)
    kind.check_protocol(campaign, questions)
    if campaign.practice != {}:
        _check_practice(campaign.practice, questions)
        kind.check_practice(campaign.practice)
    if campaign.show_guess and not kind.can_show_guess:
        raise InputError("Only highlighting can show a model’s guess.")
    kind.check_design(campaign, Design(**campaign.design))
    _check_overlap_and_stop(campaign, Design(**campaign.design))
    if campaign.primary_comparison != {}:
        _check_primary_comparison(campaign, questions, redesigned)


def _check_numbers(campaign: Campaign) -> None:
    for field, (least, most) in RANGES.items():
        if not least <= getattr(campaign, field) <= most:
            raise InputError(f"{field.replace('_', ' ').capitalize()} must be from {least} to {most:,}.")
    if campaign.reward < 0 or not re.fullmatch("[A-Z]{3}", campaign.currency):
        raise InputError("The reward cannot be negative, and its currency is three capitals, such as GBP or USD.")
    if len({campaign.completion_code, campaign.screen_out_code, campaign.no_consent_code}) < 3:
        raise InputError("The three codes must differ, or they cannot tell finishers from the others.")


def _check_overlap_and_stop(campaign: Campaign, design: Design) -> None:
    if design.overlap and not kind_of(campaign).compares_systems:
        raise InputError("Only a rating campaign can give some of its items one more rater.")
    if design.stop_when_settled and not campaign.primary_comparison:
        raise InputError("To stop itself, a campaign needs a primary comparison.")


def _check_wording(campaign: Campaign) -> list[Question]:
    """Check the guidelines and every list of questions, and return the questions of the tasks."""
    if len(campaign.guidelines) > MAX_WORDING:
        raise InputError(f"Guidelines can be {MAX_WORDING:,} characters long at most.")
    parse_questions(campaign.questionnaire)
    parse_questions(campaign.comprehension, checks=True)
    parse_questions(campaign.attention_checks, checks=True)
    questions = parse_questions(campaign.questions)
    if not questions:
        raise InputError("A campaign needs at least one question.")
    return questions


def _check_practice(practice: Any, questions: list[Question]) -> None:
    match practice:
        case {"text": str(text), "feedback": str(), "answers": dict(answers)} if text.strip() and answers:
            pass
        case _:
            raise InputError("A practice item needs a text, its feedback and at least one right answer.")
    choices_of = {question.key: set(question.values) for question in questions}
    for key, value in answers.items():
        is_on_offer = isinstance(value, str) and set(value.split(SEPARATOR)) <= choices_of.get(key, set())
        if not is_on_offer:
            raise InputError(
                f"The practice item expects “{value}” for “{key}”, which is not a choice. Change it first."
            )


def _check_primary_comparison(campaign: Campaign, questions: list[Question], redesigned: bool) -> None:
    design = Design(**campaign.design)
    names = campaign.system_names  # Stored items may have outlived their runs.
    if design.runs and (redesigned or not campaign.items_ready):
        names = kind_of(campaign).planned_system_names(design)
    scored = [question.key for question in questions if question.scored]
    match campaign.primary_comparison:
        case {"question": key, "systems": [first, second]}:
            if key in scored and first != second and first in names and second in names:
                return
    raise InputError(
        f"The primary comparison needs a scored question ({', '.join(scored)}) and two systems ({', '.join(names)})."
    )
