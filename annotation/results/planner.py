"""What a campaign needs and costs, from a pilot or an assumed spread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import combinations
from typing import Any

from django.db.models import QuerySet

from annotation.models.campaigns import Campaign
from annotation.results.plan_forms import StudyPlanForm, pilots
from annotation.results.proposal import Goal, Prices, propose
from annotation.results.selection import choose
from annotation.results.study import Study
from annotation.stats.pages import Undefined
from annotation.stats.planning import (
    MOST_SECTIONS,
    MOST_SECTIONS_PER_RATER,
    Design,
    Spread,
    pilot_spread,
    power,
    sections_needed,
)
from annotation.tasks.design import Design as CampaignDesign
from annotation.tasks.design import Workload
from annotation.tasks.kind import kind_named
from enrich_site.errors import InputError

RATERS_PER_SECTION = {1, 2, 4, 8}
Filters = Mapping[str, Sequence[str]]


def make_plan(
    form: StudyPlanForm, visible: QuerySet[Campaign], filters: Filters, work: Workload | None = None
) -> dict[str, Any]:
    """`chosen` is the design as it stands; `options` reach the wanted power with more or fewer raters.

    The `proposal` is the cheapest design for the form's runs, or for the `work` that a campaign's form has counted.
    `filters` select among the pilot's answers, as on its results page.
    """
    if not form.is_valid():
        raise InputError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    given = form.cleaned_data
    spread, question = _spread_of(given, visible, filters)
    work = work or _workload_of(given)
    design = Design(
        sections=given["sections"],
        raters_per_section=given["raters_per_item"],
        sections_per_rater=given["items_per_rater"] or MOST_SECTIONS_PER_RATER,
        systems=max(work.systems if work else given["systems"], 2),
        overlap=min(given["overlap"], given["sections"]),
    )
    options = _sufficient_designs(design, spread, given["difference"], given["power"] / 100)
    if not options and not work:
        raise InputError(
            f"No design will do: a difference this small needs over {MOST_SECTIONS:,} sections. Look for a larger one."
        )
    return {
        "spread": asdict(spread),
        "question": question,
        "chosen": _describe(design, spread, given) if design.sections else None,
        "options": [_describe(option, spread, given) for option in options],
        "proposal": _proposal(design, spread, work, given) if work else None,
    }


def _spread_of(given: dict[str, Any], visible: QuerySet[Campaign], filters: Filters) -> tuple[Spread, str | None]:
    """The spread to plan with, and the pilot's question if it comes from one."""
    if given["pilot"]:
        return _from_pilot(given["pilot"], given["question"], visible, filters)
    if any(filters.values()):
        raise InputError("A filter selects among a pilot's answers, so it needs a pilot.")
    return Spread(section=given["section_spread"], noise=given["rater_spread"], taste=given["taste_spread"]), None


def _workload_of(given: dict[str, Any]) -> Workload | None:
    """That of a new rating campaign of the given runs, if there are any."""
    if not given["runs"]:
        if given["budget"]:
            raise InputError("To plan within a budget, name the runs to rate: their sections decide the cost.")
        return None
    kind = kind_named("rating")
    campaign = Campaign(**kind.default_settings())
    campaign.protocol = given["protocol"]
    design = CampaignDesign(runs=given["runs"], equal_budgets=given["equal_budgets"] == "true")
    return kind.workload(campaign, design)


def _proposal(design: Design, spread: Spread, work: Workload, given: dict[str, Any]) -> dict[str, Any]:
    goal = Goal(given["difference"], given["power"] / 100, given["budget"])
    prices = Prices(work, given["reward"], given["hourly_pay"], given["fee"], given["currency"])
    return asdict(propose(goal, spread, prices, design.sections_per_rater, design.sections))


def _sufficient_designs(design: Design, spread: Spread, difference: float, wanted_power: float) -> list[Design]:
    """The smallest design that reaches the power, for the usual numbers of raters a section and for its own."""
    designs = []
    for raters in sorted(RATERS_PER_SECTION | {design.raters_per_section}):
        option = replace(design, raters_per_section=raters, overlap=0)
        with suppress(Undefined):
            designs.append(sections_needed(option, spread, difference, wanted_power))
    return designs


def _describe(design: Design, spread: Spread, given: dict[str, Any]) -> dict[str, Any]:
    """A design with its power and cost. `given` holds the form's values."""
    return {
        "sections": design.sections,
        "raters_per_section": design.raters_per_section,
        "raters": design.raters,
        "power": power(design, spread, given["difference"]),
        "cost": round(design.raters * given["reward"] * (1 + given["fee"] / 100), 2),
        "currency": given["currency"],
        "sections_per_rater": min(design.sections_per_rater, design.sections),
    }


def _from_pilot(slug: str, key: str, visible: QuerySet[Campaign], filters: Filters) -> tuple[Spread, str]:
    """The spread of the pilot's answers to the question with this key, or else to its first, and that key."""
    campaigns = pilots(visible)
    slug = choose("pilot campaign", [slug], campaigns)[0]
    study = Study(campaigns[slug], filters, visible)
    scored = {question.key: question for question in study.scored_questions}
    if not scored:
        raise InputError("The pilot has no scored question.")
    keys = choose("scored question", [key], scored) or list(scored)
    question = scored[keys[0]]
    pairs = list(combinations(range(len(study.ratings.systems)), 2))
    try:
        return pilot_spread(study.page_means(study.answers(question)), pairs), question.key
    except Undefined as reason:
        filtered = " with these filters" if study.filters else ""
        raise InputError(f"“{study.campaign.name}” cannot serve as a pilot{filtered}: {reason}.") from reason
