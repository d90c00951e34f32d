"""Refusing settings that would go wrong only once raters have arrived."""

import re

from annotation.campaigns.design import PAIR_SOURCES, Design, Selection
from annotation.campaigns.pair_items import NEEDS_A_BOOK
from annotation.campaigns.rating_items import Systems
from annotation.models.campaigns import Campaign
from annotation.rating.defaults import default_settings
from annotation.tasks.questions import SEPARATOR, Question, parse_questions
from enrich_site.errors import InputError

RANGES = {"raters_per_item": (1, 1000), "lease_minutes": (1, 20_160), "expected_minutes": (0, 1440)}
MAX_WORDING = 50_000


def check_campaign(campaign: Campaign, redesigned: bool) -> None:
    _check_numbers(campaign)
    if campaign.state == Campaign.State.DRAFT:
        questions = _check_wording(campaign)
        _check_practice(campaign, questions)
        _check_design(campaign, Design(**campaign.design))
        _check_primary_comparison(campaign, questions, redesigned)


def _check_numbers(campaign: Campaign) -> None:
    for field, (least, most) in RANGES.items():
        if not least <= getattr(campaign, field) <= most:
            raise InputError(f"{field.replace('_', ' ').capitalize()} must be from {least} to {most:,}.")
    if campaign.reward < 0 or not re.fullmatch("[A-Z]{3}", campaign.currency):
        raise InputError("The reward cannot be negative, and its currency is three capitals, such as GBP or USD.")
    if len({campaign.completion_code, campaign.screen_out_code, campaign.no_consent_code}) < 3:
        raise InputError("The three codes must differ, or they cannot tell finishers from the others.")


def _check_wording(campaign: Campaign) -> list[Question]:
    if len(campaign.guidelines) > MAX_WORDING:
        raise InputError(f"Guidelines can be {MAX_WORDING:,} characters long at most.")
    parse_questions(campaign.questionnaire)
    parse_questions(campaign.comprehension, checks=True)
    parse_questions(campaign.attention_checks, checks=True)
    questions = parse_questions(campaign.questions)
    if not questions:
        raise InputError("A campaign needs at least one question.")
    if campaign.kind != Campaign.Kind.RATING:
        [task] = parse_questions(default_settings(campaign.kind)["questions"])
        first = questions[0]
        if (first.key, first.kind, _values(first), first.required) != (task.key, task.kind, _values(task), True):
            raise InputError(f"The first question must stay “{task.key}”, with {', '.join(_values(task))} to choose.")
    return questions


def _values(question: Question) -> list[str]:
    return [choice.value for choice in question.choices]


def _check_practice(campaign: Campaign, questions: list[Question]) -> None:
    match campaign.practice:
        case {"text": str(text), "feedback": str(), "answers": dict(answers), **rest} if text.strip() and answers:
            marked = rest.get("marked", [])
        case empty if empty == {}:
            return
        case _:
            raise InputError("A practice item needs a text, its feedback and at least one right answer.")
    by_key = {question.key: question for question in questions}
    for key, value in answers.items():
        choices = _values(by_key[key]) if key in by_key and isinstance(value, str) else []
        if not set(str(value).split(SEPARATOR)) <= set(choices):
            raise InputError(
                f"The practice item expects “{value}” for “{key}”, which is not a choice. Change it first."
            )
    if not isinstance(marked, list):
        raise InputError("The practice item’s marked words must be a list of phrases.")
    if missing := [phrase for phrase in marked if not phrase or not isinstance(phrase, str) or phrase not in text]:
        raise InputError(f"“{missing[0]}” is not in the practice item’s text.")


def _check_design(campaign: Campaign, design: Design) -> None:
    sources = [source for source in PAIR_SOURCES if getattr(design, source)]
    if campaign.show_guess and campaign.kind != Campaign.Kind.HIGHLIGHTING:
        raise InputError("Only highlighting can show a model’s guess.")
    if campaign.kind == Campaign.Kind.RATING:
        if sources or design.pair_selection != Selection.ALL:
            raise InputError("A rating campaign is made from runs, not from pairs.")
        return
    if len(sources) != 1 or design.runs:
        raise InputError("Choose one source of pairs: books, a screening campaign or a CSV file.")
    if not design.books and (design.sections or design.section_sample):
        raise InputError("Sections can be chosen only for pairs that come from books.")
    if design.pairs_file and (campaign.show_guess or design.pair_selection == Selection.LIKELIEST):
        raise InputError(NEEDS_A_BOOK)
    if design.pair_selection == Selection.SAMPLE and not design.pair_limit:
        raise InputError("Say how many pairs to sample.")
    if design.pair_selection == Selection.ALL and design.pair_limit:
        raise InputError("A number of pairs needs a way to choose them: a sample, or the likeliest.")


def _check_primary_comparison(campaign: Campaign, questions: list[Question], redesigned: bool) -> None:
    if campaign.primary_comparison == {}:
        return
    runs = campaign.design["runs"]
    # Frozen items may have outlived their runs.
    names = Systems(runs).names if runs and (redesigned or not campaign.items_ready) else campaign.system_names
    scored = [question.key for question in questions if question.scored]
    match campaign.primary_comparison:
        case {"question": key, "systems": [a, b]} if key in scored and a != b and a in names and b in names:
            return
    raise InputError(
        f"The primary comparison needs a scored question ({', '.join(scored)}) and two systems ({', '.join(names)})."
    )
