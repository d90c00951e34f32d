"""The systems: the paper's Local, Global and Joint, and ours. Each takes scored sections and returns picks.

S is similarity, C coverage, R redundancy, and G = C - R.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from assignment.solver.choice import SectionCandidates, SubsectionCandidates, choose, least_chance_for
from assignment.solver.objectives import Option, Problem
from assignment.solver.search import greedy, local_search
from assignment.solver.sections import ScoredSection
from retrieval.encoders.arrays import top
from retrieval.ranking.confidence import FITS, WEAK

# Tuned by benchmarks/assignment_tuning.py. Joint's is a multiple of `ScoredSection.typical_match`.
JOINT_BETA = 3.0
ENRICH_BETA = 0.04
OPTIONS_PER_UNIT = 60


class Pick(NamedTuple):
    """A placed picture."""

    section: int  # index into the sections that the system was given
    unit: int  # index into that section's units
    image: str  # hash
    score: float


@dataclass(frozen=True)
class Settings:
    beta: float | None = None  # None for the system's tuned default
    whole_book: bool = False  # one long section, as in the paper's footnote 4
    depth: int = OPTIONS_PER_UNIT  # how many pictures `enrich` considers for each unit


def assign_local(sections: Sequence[ScoredSection], settings: Settings) -> list[Pick]:
    """Each unit takes the pictures with the highest S on its own, so one may appear again and again."""
    picks = []
    for index, section in enumerate(sections):
        for unit in range(len(section.units)):
            budget = section.units[unit].budget
            if not budget:
                continue
            similarity = section.similarity(unit)  # [image]
            for image in top(similarity, budget):
                picks.append(Pick(index, unit, section.images[image], similarity[image]))
    return picks


def assign_global(sections: Sequence[ScoredSection], settings: Settings) -> list[Pick]:
    """Choose each section's pictures greedily by G, then place them."""
    picks = []
    for group in _solved_together(sections, settings):
        problem = global_problem(list(group.values()))
        picks += _choose_and_place(problem, group)
    return picks


def assign_joint(sections: Sequence[ScoredSection], settings: Settings) -> list[Pick]:
    """Choose each section's pictures greedily by S + beta * G, then place them."""
    picks = []
    for group in _solved_together(sections, settings):
        problem = joint_problem(list(group.values()), settings.beta)
        picks += _choose_and_place(problem, group)
    return picks


def assign_enrich(sections: Sequence[ScoredSection], settings: Settings) -> list[Pick]:
    """All sections are solved together, so no picture comes twice and each goes where it fits best."""
    problems = [enrich_problem(section, settings) for section in sections]
    problem = Problem.side_by_side(problems, share_concepts=settings.whole_book)
    section_and_unit = []  # of each unit of the joined problem
    for index, section in enumerate(sections):
        section_and_unit += [(index, unit) for unit in range(len(section.units))]
    picks = []
    for option in local_search(problem):
        index, unit = section_and_unit[option.unit]
        picks.append(Pick(index, unit, option.image, option.value))
    return picks


def choose_freely(sections: Sequence[ScoredSection], about: int | None = None) -> list[Pick]:
    """`enrich` left to itself, or asked for about so many pictures. A unit's budget is only an upper limit."""
    candidates = [free_candidates(section) for section in sections]
    least_chance = None if about is None else least_chance_for(candidates, about)
    picks = []
    for index, options in enumerate(choose(candidates, least_chance)):
        picks += [Pick(index, option.unit, option.image, option.value) for option in options]
    return picks


SYSTEMS: dict[str, Callable[[Sequence[ScoredSection], Settings], list[Pick]]] = {
    "local": assign_local,
    "global": assign_global,
    "joint": assign_joint,
    "enrich": assign_enrich,
}


def joint_problem(sections: Sequence[ScoredSection], beta: float | None = None) -> Problem:
    """Maximise S + beta * G over these sections as one (equation 17). The problem has a single unit."""
    similarity: dict[str, float] = defaultdict(float)
    concepts: dict[str, set[Hashable]] = defaultdict(set)
    for section in sections:
        totals = section.sim.sum(axis=0)  # [image]
        for image, total, covered in zip(section.images, totals, _folded_covers(section), strict=True):
            similarity[image] += float(total)
            concepts[image] |= covered
    options = [Option(0, image, total, frozenset(concepts[image])) for image, total in similarity.items()]
    budget = sum(section.budget for section in sections)
    if beta is None:
        beta = JOINT_BETA * median(section.typical_match for section in sections)
    return Problem(options, [budget], beta)


def global_problem(sections: Sequence[ScoredSection]) -> Problem:
    """Maximise G (equation 16). A phrase's sims add up to 1 at most, so with this beta S only breaks ties."""
    phrases = sum(len(section.shortlist.phrases) for section in sections)
    return joint_problem(sections, beta=1 + phrases)


def enrich_problem(section: ScoredSection, settings: Settings) -> Problem:
    """Choosing and placing in one: maximise the expected number of fitting pictures + beta * G."""
    budgets = [unit.budget for unit in section.units]
    covers = _folded_covers(section)
    options = []
    for unit, budget in enumerate(budgets):
        if not budget:
            continue
        chances = section.fit_chances(unit)  # [image]
        for image in top(chances, settings.depth):
            options.append(Option(unit, section.images[image], float(chances[image]), covers[image]))
    beta = ENRICH_BETA if settings.beta is None else settings.beta
    return Problem(options, budgets, beta)


def free_candidates(section: ScoredSection) -> SectionCandidates:
    """What `enrich` chooses from when it is left to itself."""
    subsections = []
    for unit in range(len(section.units)):
        chances = section.fit_chances(unit)  # [image]
        options = []
        for image in top(chances, OPTIONS_PER_UNIT):
            options.append(Option(unit, section.images[image], float(chances[image]), section.covers[image]))
        subsections.append(SubsectionCandidates(options, most=section.units[unit].budget))
    return SectionCandidates(subsections, FITS, WEAK, ENRICH_BETA)


def _folded_covers(section: ScoredSection) -> list[frozenset[Hashable]]:
    """Each picture's concepts without their letter case, so that sections share them."""
    return [frozenset(map(str.casefold, concepts)) for concepts in section.covers]


def _solved_together(sections: Sequence[ScoredSection], settings: Settings) -> list[dict[int, ScoredSection]]:
    """The groups of sections, by their index, that make one problem each."""
    if settings.whole_book:
        return [dict(enumerate(sections))]
    return [{index: section} for index, section in enumerate(sections)]


def _choose_and_place(problem: Problem, group: dict[int, ScoredSection]) -> list[Pick]:
    """Give every unit exactly its budget of the greedy choice, maximising the sum of S({i}, u) + beta * C({i}, u)."""
    from scipy.optimize import linear_sum_assignment

    chosen = [option.image for option in greedy(problem)]
    if not chosen:
        return []

    places = []  # a section's index and a unit, once for each picture of the unit's budget
    similarity = []  # [place, chosen image]
    worth = []  # [place, chosen image]
    for index, section in group.items():
        unit_similarity, unit_coverage = _scores_of_chosen(section, chosen)
        unit_worth = unit_similarity + problem.beta * unit_coverage
        for unit in range(len(section.units)):
            for _ in range(section.units[unit].budget):
                places.append((index, unit))
                similarity.append(unit_similarity[unit])
                worth.append(unit_worth[unit])

    filled_places, their_images = linear_sum_assignment(np.array(worth), maximize=True)
    picks = []
    for place, image in zip(filled_places, their_images, strict=True):
        index, unit = places[place]
        picks.append(Pick(index, unit, chosen[image], similarity[place][image]))
    return picks


def _scores_of_chosen(section: ScoredSection, chosen: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """S and C, each [unit, chosen image]. Both are 0 for a picture that this section has not shortlisted."""
    column_of = {image: column for column, image in enumerate(chosen)}
    shortlisted = [index for index, image in enumerate(section.images) if image in column_of]
    columns = [column_of[section.images[index]] for index in shortlisted]
    similarity = np.zeros((len(section.units), len(chosen)))
    coverage = np.zeros((len(section.units), len(chosen)))
    for unit in range(len(section.units)):
        similarity[unit, columns] = section.similarity(unit)[shortlisted]
        coverage[unit, columns] = section.coverage(unit)[shortlisted]
    return similarity, coverage
