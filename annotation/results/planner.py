"""What a campaign needs and costs, from a pilot or an assumed spread."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from django.db.models import QuerySet

from annotation.models.campaigns import Campaign
from annotation.results.forms import PlanForm
from annotation.results.study import Study, choose
from annotation.stats.pages import Undefined
from annotation.stats.planning import MOST_SECTIONS_PER_RATER, Design, Spread, pilot_spread, power, sections_needed
from enrich_site.errors import InputError

RATERS_PER_SECTION = {1, 2, 4, 8}
Filters = Mapping[str, Sequence[str]]


def make_plan(form: PlanForm, visible: QuerySet[Campaign], filters: Filters) -> dict[str, Any]:
    """`chosen` is the design as it stands; `options` reach the wanted power with more or fewer raters.

    `filters` select among the pilot's answers, as on its results page.
    """
    if not form.is_valid():
        raise InputError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    given = form.cleaned_data
    spread, question = Spread(given["section_spread"], given["rater_spread"], given["taste_spread"]), None
    if given["pilot"]:
        spread, question = _from_pilot(given["pilot"], given["question"], visible, filters)
    elif any(filters.values()):
        raise InputError("A filter selects among a pilot's answers, so it needs a pilot.")
    design = Design(
        given["sections"],
        given["raters_per_item"],
        given["items_per_rater"] or MOST_SECTIONS_PER_RATER,
        max(given["systems"], 2),
    )

    def described(design: Design) -> dict[str, Any]:
        return {
            "sections": design.sections,
            "raters_per_section": design.raters_per_section,
            "raters": design.raters,
            "power": power(design, spread, given["difference"]),
            "cost": round(design.raters * given["reward"] * (1 + given["fee"] / 100), 2),
            "currency": given["currency"],
            "sections_per_rater": min(design.sections_per_rater, design.sections),
        }

    options, reasons = [], set()
    for raters in sorted(RATERS_PER_SECTION | {design.raters_per_section}):
        try:
            option = replace(design, raters_per_section=raters)
            options.append(described(sections_needed(option, spread, given["difference"], given["power"] / 100)))
        except Undefined as reason:
            reasons.add(str(reason))
    if not options:
        raise InputError(f"No design will do: {reasons.pop()}. Look for a larger one.")
    chosen = described(design) if design.sections else None
    return {"spread": vars(spread), "question": question, "chosen": chosen, "options": options}


def pilots(visible: QuerySet[Campaign]) -> QuerySet[Campaign]:
    return visible.filter(kind=Campaign.Kind.RATING).exclude(state=Campaign.State.DRAFT)


def _from_pilot(slug: str, key: str, visible: QuerySet[Campaign], filters: Filters) -> tuple[Spread, str]:
    campaigns = {campaign.slug: campaign for campaign in pilots(visible)}
    study = Study(campaigns[choose("pilot campaign", [slug], campaigns)[0]], filters, visible)
    scored = {question.key: question for question in study.scored_questions}
    if not scored:
        raise InputError("The pilot has no scored question.")
    question = scored[(choose("scored question", [key], scored) or [*scored])[0]]
    pairs = list(combinations(range(len(study.ratings.systems)), 2))
    try:
        return pilot_spread(study.page_means(study.answers(question)), pairs), question.key
    except Undefined as reason:
        filtered = " with these filters" if study.filters else ""
        raise InputError(f"“{study.campaign.name}” cannot serve as a pilot{filtered}: {reason}.") from reason
