"""The cheapest design that finds a gap, and the design that finds the smallest gap within a budget."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from scipy import optimize

from annotation.stats.planning import MOST_SECTIONS, Design, Spread, power
from annotation.stats.ttests import FEWEST_SECTIONS

# So many sections have at least two raters, for their agreement to be measured.
OVERLAP = 10
MOST_RATERS_PER_SECTION = 8


@dataclass(frozen=True)
class Options:
    """The designs to choose among, and what each costs, in any unit."""

    fewest_sections: int
    most_sections: int
    systems: int
    sections_per_rater: int
    cost: Callable[[Design], float]

    def section_counts(self) -> range:
        fewest = max(self.fewest_sections, FEWEST_SECTIONS)
        most = min(self.most_sections, max(fewest, MOST_SECTIONS))
        return range(fewest, most + 1)

    def task_counts(self, sections: int) -> range:
        return range(sections + min(sections, OVERLAP), sections * MOST_RATERS_PER_SECTION + 1)

    def design(self, sections: int, tasks: int) -> Design:
        """The tasks are spread over the sections as evenly as they can be."""
        raters_per_section, overlap = divmod(tasks, sections)
        return Design(sections, raters_per_section, self.sections_per_rater, self.systems, overlap)


def cheapest_design(options: Options, spread: Spread, difference: float, wanted_power: float) -> Design | None:
    """None if no design reaches the power."""

    def power_of(sections: int, tasks: int) -> float:
        return power(options.design(sections, tasks), spread, difference)

    sufficient = []
    for sections in options.section_counts():
        task_counts = options.task_counts(sections)
        if power_of(sections, task_counts[-1]) < wanted_power:
            continue
        fewest = bisect_left(task_counts, wanted_power, key=partial(power_of, sections))
        sufficient.append(options.design(sections, task_counts[fewest]))
        if fewest == 0:  # More sections would only cost more.
            break
    return min(reversed(sufficient), key=options.cost, default=None)  # At equal cost, more sections tell more.


def best_design_within(options: Options, spread: Spread, budget: float, wanted_power: float) -> Design | None:
    """None if the budget pays for no design."""

    def cost_of(sections: int, tasks: int) -> float:
        return options.cost(options.design(sections, tasks))

    affordable = []
    for sections in options.section_counts():
        task_counts = options.task_counts(sections)
        within = bisect_right(task_counts, budget, key=partial(cost_of, sections))
        if within == 0:
            break
        affordable.append(options.design(sections, task_counts[within - 1]))
    return min(affordable, key=lambda design: smallest_gap(design, spread, wanted_power) or float("inf"), default=None)


def smallest_gap(design: Design, spread: Spread, wanted_power: float) -> float | None:
    """The gap that the design finds with this power. None if it gives no verdicts."""
    very_large = 1000 * (1 + spread.section + spread.noise + spread.taste)
    if power(design, spread, very_large) < wanted_power:
        return None
    return float(optimize.brentq(lambda gap: power(design, spread, gap) - wanted_power, 0, very_large, xtol=1e-6))
