"""The design that Enrich proposes for a question, from the sections and pictures of real runs."""

from dataclasses import dataclass, replace
from math import ceil

from annotation.campaigns.dashboard import INTRODUCTION_MINUTES
from annotation.results.wording import counted
from annotation.stats.planning import MOST_SECTIONS, Design, Spread, power
from annotation.stats.proposing import Options, best_design_within, cheapest_design, smallest_gap
from annotation.stats.ttests import FEWEST_SECTIONS
from annotation.tasks.design import Workload
from enrich_site.errors import InputError

# For runs that cannot reach the goal. More raters than this add little.
RATERS_WHEN_SHORT = 4


@dataclass(frozen=True)
class Goal:
    difference: float
    power: float
    budget: float  # if not 0, it takes the place of the difference


@dataclass(frozen=True)
class Prices:
    """What a design takes in time and money."""

    work: Workload
    reward: float  # per person; with 0, people are paid by the hour
    hourly_pay: float
    fee: float  # in percent
    currency: str

    def minutes_each(self, design: Design) -> float:
        tasks_each = min(design.sections_per_rater, design.sections)
        return INTRODUCTION_MINUTES + tasks_each * (self.work.reading_minutes + self.work.rating_minutes)

    def pay_each(self, design: Design) -> float:
        """Pay by the hour is rounded up to a tenth."""
        return self.reward or ceil(self.minutes_each(design) / 60 * self.hourly_pay * 10) / 10

    def cost(self, design: Design) -> float:
        return round(design.raters * self.pay_each(design) * (1 + self.fee / 100), 2)

    def amount(self, money: float) -> str:
        return f"{money:,.2f} {self.currency}"


@dataclass(frozen=True)
class Proposal:
    """The first four are settings of a campaign, under the names that its API takes."""

    section_sample: int
    raters_per_item: int
    overlap: int
    items_per_rater: int
    usable_sections: int
    raters: int
    answers: int
    reading_minutes: int
    rating_minutes: int
    minutes_per_rater: int
    pay_per_rater: float
    cost: float
    currency: str
    power: float  # for the difference that was asked for
    smallest_difference: float | None  # that it finds with the power that was asked for
    reaches_goal: bool
    advice: str


def propose(goal: Goal, spread: Spread, prices: Prices, sections_per_rater: int, sections: int = 0) -> Proposal:
    """The cheapest design for the goal. `sections`, unless it is 0, fixes how many are rated."""
    work = prices.work
    if sections > work.sections:
        raise InputError(f"These runs have only {counted(work.sections, 'usable section')}, not {sections:,}.")
    options = Options(
        fewest_sections=sections,
        most_sections=sections or work.sections,
        systems=max(work.systems, 2),
        sections_per_rater=sections_per_rater,
        cost=prices.cost,
    )
    obstacle = _why_no_verdict(work, options)
    if goal.budget and obstacle:
        raise InputError(f"{obstacle} To go ahead all the same, set the numbers yourself.")

    design = None
    advice = obstacle
    if goal.budget:
        design = _within_budget(options, goal, spread, prices)
    elif not obstacle:
        design = cheapest_design(options, spread, goal.difference, goal.power)
        advice = _about_more_sections(design, options, goal, spread, prices)
    reaches_goal = design is not None
    design = design or Design(options.most_sections, RATERS_WHEN_SHORT, sections_per_rater, options.systems)
    return Proposal(
        section_sample=design.sections,
        raters_per_item=design.raters_per_section,
        overlap=design.overlap,
        items_per_rater=design.sections_per_rater,
        usable_sections=work.sections,
        raters=design.raters,
        answers=round(design.tasks * work.answers),
        reading_minutes=round(design.tasks * work.reading_minutes),
        rating_minutes=round(design.tasks * work.rating_minutes),
        minutes_per_rater=ceil(prices.minutes_each(design)),
        pay_per_rater=prices.pay_each(design),
        cost=prices.cost(design),
        currency=prices.currency,
        power=0.0 if obstacle else power(design, spread, goal.difference),
        smallest_difference=None if obstacle else smallest_gap(design, spread, goal.power),
        reaches_goal=reaches_goal,
        advice=advice,
    )


def _why_no_verdict(work: Workload, options: Options) -> str:
    if work.systems < 2:
        return "With one system there is nothing to compare, so this campaign can give no verdict."
    if options.most_sections < FEWEST_SECTIONS:
        return f"Too few sections: a verdict needs at least {FEWEST_SECTIONS}, and {_sections_at_hand(options)}."
    return ""


def _sections_at_hand(options: Options) -> str:
    source = "you chose" if options.fewest_sections else "these runs have"
    return f"{source} {options.most_sections:,}"


def _within_budget(options: Options, goal: Goal, spread: Spread, prices: Prices) -> Design:
    design = best_design_within(options, spread, goal.budget, goal.power)
    if design is None:
        sections = max(options.fewest_sections, FEWEST_SECTIONS)
        smallest = options.design(sections, options.task_counts(sections)[0])
        raise InputError(
            f"{prices.amount(goal.budget)} is too little for a verdict. "
            f"The smallest study, of {sections:,} sections, costs {prices.amount(prices.cost(smallest))}."
        )
    return design


def _about_more_sections(design: Design | None, options: Options, goal: Goal, spread: Spread, prices: Prices) -> str:
    """What more sections would allow; empty if there are enough for the cheapest design of all."""
    unlimited = replace(options, fewest_sections=0, most_sections=MOST_SECTIONS)
    best = cheapest_design(unlimited, spread, goal.difference, goal.power)
    if best is None:
        return "" if design else f"A gap of {goal.difference:g} needs over {MOST_SECTIONS:,} sections."
    cost = prices.amount(prices.cost(best))
    if design is None:
        remedy = "Choose more sections" if options.fewest_sections else "Run the systems on more sections or books"
        return (
            f"Too few sections to find a gap of {goal.difference:g}: {_sections_at_hand(options)}, and the cheapest "
            f"study needs {best.sections:,} ({cost}). {remedy}, or look for a larger gap."
        )
    if prices.cost(best) < prices.cost(design):
        return f"With {best.sections:,} sections, the same chance would cost {cost}."
    return ""
