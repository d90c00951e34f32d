"""The exact optimum as an integer programme: the yardstick for the fast solvers."""

from collections.abc import Hashable

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import lil_array

from assignment.solver.objectives import Option, Problem


def optimum(problem: Problem) -> list[Option]:
    """The best choice of options.

    C - R = 2C - (all covers), so there is one variable for each option, followed by one for each concept,
    which can be 1 only if a chosen option covers it.
    """
    options = problem.options
    if not options:
        return []
    all_concepts = set().union(*(option.concepts for option in options))
    open_concepts = all_concepts - problem.covered

    option_gains = [option.value - problem.beta * len(option.concepts) for option in options]
    concept_gains = [2 * problem.beta] * len(open_concepts)
    gains = np.array(option_gains + concept_gains)  # [variable]
    is_option = np.zeros(len(gains))  # [variable]
    is_option[: len(options)] = 1
    constraints = [_limits(problem, open_concepts)]

    def maximise(profit: np.ndarray) -> list[Option]:
        result = milp(
            -profit,
            constraints=constraints,
            integrality=is_option,
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        return [option for option, taken in zip(options, result.x, strict=False) if taken > 0.5]

    if problem.fill:
        most_pictures = len(maximise(is_option))
        constraints.append(LinearConstraint(is_option, lb=most_pictures))
    return maximise(gains)


def _limits(problem: Problem, open_concepts: set[Hashable]) -> LinearConstraint:
    """A row for each unit (its budget), each picture (once) and each concept (only if an option covers it)."""
    upper_bounds: dict[tuple[str, Hashable], int] = {}
    for unit, budget in enumerate(problem.budgets):
        upper_bounds["unit", unit] = budget
    for option in problem.options:
        upper_bounds["image", option.image] = 1
    for concept in open_concepts:
        upper_bounds["concept", concept] = 0
    row_of = {key: row for row, key in enumerate(upper_bounds)}

    matrix = lil_array((len(row_of), len(problem.options) + len(open_concepts)))  # [row, variable]
    for variable, option in enumerate(problem.options):
        matrix[row_of["unit", option.unit], variable] = 1
        matrix[row_of["image", option.image], variable] = 1
        for concept in option.concepts & open_concepts:
            matrix[row_of["concept", concept], variable] = -1
    for variable, concept in enumerate(open_concepts, start=len(problem.options)):
        matrix[row_of["concept", concept], variable] = 1
    return LinearConstraint(matrix.tocsr(), ub=list(upper_bounds.values()))
