"""The systems: the paper's Local, Global and Joint, and ours."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from assignment.solver.objectives import Option, Problem
from assignment.solver.search import greedy, local_search
from assignment.solver.sheets import Sheet
from retrieval.encoders.arrays import top
from retrieval.ranking.confidence import FITS

# Tuned by benchmarks/assignment_tuning.py. Joint's is a multiple of `Sheet.typical_match`.
JOINT_BETA = 3.0
ENRICH_BETA = 0.04
OPTIONS_PER_UNIT = 60


class Pick(NamedTuple):
    """A placed picture, as indexes into the sheets and that sheet's units, and its hash."""

    sheet: int
    unit: int
    image: str
    score: float


@dataclass(frozen=True)
class Settings:
    beta: float | None = None
    whole_book: bool = False  # one long section, as in the paper's footnote 4
    fill: bool = True  # if not, `enrich` treats a budget as the most that a unit may get
    depth: int = OPTIONS_PER_UNIT


def assign_local(sheets: Sequence[Sheet], settings: Settings) -> list[Pick]:
    """Each unit takes its best pictures on its own, so one may appear again and again."""
    picks = []
    for at, sheet in enumerate(sheets):
        for unit, (*_, budget) in enumerate(sheet.units):
            scores = sheet.similarity(unit)
            picks += [Pick(at, unit, sheet.images[image], scores[image]) for image in top(scores, budget or 1)[:budget]]
    return picks


def assign_global(sheets: Sequence[Sheet], settings: Settings) -> list[Pick]:
    return _choose_then_place(sheets, settings, global_problem)


def assign_joint(sheets: Sequence[Sheet], settings: Settings) -> list[Pick]:
    return _choose_then_place(sheets, settings, lambda group: joint_problem(group, settings.beta))


def joint_problem(sheets: Sequence[Sheet], beta: float | None = None) -> Problem:
    """Maximise S + beta * G over the sheets as one section (equation 17)."""
    similarity: dict[str, float] = defaultdict(float)
    concepts: dict[str, set[Hashable]] = defaultdict(set)
    for sheet in sheets:
        for image, total, covers in zip(sheet.images, sheet.shortlist.sim.sum(axis=0), _keys(sheet), strict=True):
            similarity[image] += float(total)
            concepts[image] |= covers
    options = [Option(0, image, total, frozenset(concepts[image])) for image, total in similarity.items()]
    if beta is None:
        beta = JOINT_BETA * median(sheet.typical_match for sheet in sheets)
    return Problem(options, [sum(unit.budget for sheet in sheets for unit in sheet.units)], beta)


def global_problem(sheets: Sequence[Sheet]) -> Problem:
    """Maximise G (equation 16). With beta above the sum of all sim, S only breaks ties."""
    return joint_problem(sheets, beta=1 + sum(len(sheet.shortlist.phrases) for sheet in sheets))


def _keys(sheet: Sheet) -> list[frozenset[Hashable]]:
    """Each picture's concepts, under keys that other sections share."""
    return [frozenset(concept.casefold() for concept in covers) for covers in sheet.covers]


def _choose_then_place(
    sheets: Sequence[Sheet], settings: Settings, problem_of: Callable[[Sequence[Sheet]], Problem]
) -> list[Pick]:
    everything = range(len(sheets))
    picks = []
    for group in [everything] if settings.whole_book else [range(at, at + 1) for at in everything]:
        problem = problem_of([sheets[at] for at in group])
        picks += _place([option.image for option in greedy(problem)], sheets, group, problem.beta)
    return picks


def _place(images: list[str], sheets: Sequence[Sheet], group: range, beta: float) -> list[Pick]:
    """Give every unit exactly its budget, maximising the sum of S({i}, u) + beta * C({i}, u)."""
    from scipy.optimize import linear_sum_assignment

    if not images:
        return []
    column = {image: at for at, image in enumerate(images)}
    places: list[tuple[int, int]] = []
    similarity, worth = [], []
    for at in group:
        sheet = sheets[at]
        own = [index for index, image in enumerate(sheet.images) if image in column]
        for unit, (*_, budget) in enumerate(sheet.units):
            scores = np.zeros((2, len(images)))
            both = [sheet.similarity(unit)[own], sheet.cov(sheet.rows[unit])[own].sum(axis=1)]
            scores[:, [column[sheet.images[index]] for index in own]] = both
            places += [(at, unit)] * budget
            similarity += [scores[0]] * budget
            worth += [scores[0] + beta * scores[1]] * budget
    matched = zip(*linear_sum_assignment(np.array(worth), maximize=True), strict=True)
    return [Pick(places[at][0], places[at][1], images[image], similarity[at][image]) for at, image in matched]


def fit(sheet: Sheet, unit: int) -> np.ndarray:
    """The chance that each picture fits the unit."""
    confidence = sheet.shortlist.confidence
    assert confidence is not None, "the enrich system needs the scores of the enrich method"
    return confidence[sheet.units[unit].subsection] * sheet.share(unit)


def enrich_problem(sheet: Sheet, settings: Settings) -> Problem:
    """Choosing and placing in one: maximise the expected number of fitting pictures + beta * G."""
    options, covers = [], _keys(sheet)
    for unit, (*_, budget) in enumerate(sheet.units):
        chances = fit(sheet, unit)
        options += [
            Option(unit, sheet.images[image], float(chances[image]), covers[image])
            for image in (top(chances, settings.depth) if budget else ())
            if settings.fill or chances[image] >= FITS
        ]
    beta = ENRICH_BETA if settings.beta is None else settings.beta
    return Problem(options, [unit.budget for unit in sheet.units], beta, settings.fill)


def assign_enrich(sheets: Sequence[Sheet], settings: Settings) -> list[Pick]:
    """All sections are solved together, so no picture comes twice and each goes where it fits best."""
    units = [(at, unit) for at, sheet in enumerate(sheets) for unit in range(len(sheet.units))]
    problem = Problem.side_by_side([enrich_problem(sheet, settings) for sheet in sheets], settings.whole_book)
    return [Pick(*units[option.unit], option.image, option.value) for option in local_search(problem)]


SYSTEMS = {"local": assign_local, "global": assign_global, "joint": assign_joint, "enrich": assign_enrich}
