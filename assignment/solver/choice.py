"""What Enrich places when left to itself: the pictures whose chance is high enough. Runs and curation both ask here."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

from assignment.solver.objectives import Option, Problem
from assignment.solver.search import local_search

MOST_PER_SUBSECTION = 6
# When more are asked for, a subsection may exceed its own limit. The chance of such a picture counts this much.
CROWDING = 0.25


@dataclass(frozen=True)
class SubsectionCandidates:
    options: Sequence[Option]  # best first; an option's value is its chance
    most: int = MOST_PER_SUBSECTION
    figures: int = 0  # the book's own, which count against what it is offered
    taken: int = 0  # places that an editor has filled

    def crowding_chances(self, weak: float) -> list[float]:
        """For each place beyond `most`, the least chance at which it opens."""
        if not self.most:
            return []
        beyond = self.options[self.most : MOST_PER_SUBSECTION]
        return [CROWDING * option.value for option in beyond if option.value >= weak]


@dataclass(frozen=True)
class SectionCandidates:
    subsections: Sequence[SubsectionCandidates]
    fits: float  # the least chance of a picture, unless a number of pictures is asked for
    weak: float  # the least chance of a picture, however many are asked for
    beta: float
    covered: frozenset[Hashable] = frozenset()  # the concepts that have a picture already
    unavailable: frozenset[str] = frozenset()  # pictures that may not be chosen here

    def problem(self, least_chance: float | None = None) -> Problem:
        """A subsection has a place for each picture that reaches the least chance, less its own figures.

        Where its figures leave no place, it may still get one picture, for a concept that has none.
        """
        if least_chance is None:
            least_chance = self.fits
        options = []
        budgets = []
        for subsection in self.subsections:
            fitting = [option for option in subsection.options if option.value >= max(least_chance, self.weak)]
            places = min(len(fitting), subsection.most)
            if least_chance < self.fits:
                places += sum(chance >= least_chance for chance in subsection.crowding_chances(self.weak))
            room = places - subsection.figures
            if places and room <= 0:
                room = 1
                fitting = [option for option in fitting if option.concepts - self.covered]
            budgets.append(max(0, room - subsection.taken))
            options += [option for option in fitting if option.image not in self.unavailable]
        return Problem(options, budgets, self.beta, fill=False, covered=self.covered)


def choose(sections: Sequence[SectionCandidates], least_chance: float | None = None) -> list[list[Option]]:
    """Each section's pictures. They are chosen together, so none comes twice and each goes where it fits best."""
    if not sections:
        return []
    section_and_unit = []  # of each unit of the joined problem
    for index, section in enumerate(sections):
        section_and_unit += [(index, unit) for unit in range(len(section.subsections))]
    problem = Problem.side_by_side([section.problem(least_chance) for section in sections])
    chosen: list[list[Option]] = [[] for _ in sections]
    for option in sorted(local_search(problem), key=lambda option: (-option.value, option.image)):
        index, unit = section_and_unit[option.unit]
        chosen[index].append(option._replace(unit=unit))
    return chosen


def least_chance_for(sections: Sequence[SectionCandidates], wanted: int) -> float:
    """The least chance with which `choose` comes nearest to `wanted` pictures."""
    chances = {2.0}  # Nothing reaches this one.
    for section in sections:
        for subsection in section.subsections:
            chances.update(option.value for option in subsection.options if option.value >= section.weak)
            chances.update(subsection.crowding_chances(section.weak))
    descending = sorted(chances, reverse=True)

    @cache
    def count_with(least_chance: float) -> int:
        return sum(len(options) for options in choose(sections, least_chance))

    # Low chances make large problems, so the search stays near the top for as long as it can.
    last = len(descending) - 1
    high = min(max(wanted, 1), last)
    while high < last and count_with(descending[high]) < wanted:
        high = min(2 * high, last)
    enough = bisect_left(descending, wanted, hi=high, key=count_with)
    nearest = descending[max(0, enough - 1) : enough + 1]
    return min(nearest, key=lambda least_chance: abs(count_with(least_chance) - wanted))
