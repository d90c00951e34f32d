"""The exact optimum as an integer programme: the yardstick for the fast solvers."""

from collections.abc import Hashable

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from assignment.solver.objectives import Option, Problem


def optimum(problem: Problem) -> list[Option]:
    """The best choice of options.

    C - R = 2C - (all covers), so there is one variable for each option, and one for each concept
    that can be 1 only if a chosen option covers it.
    """
    options, beta = problem.options, problem.beta
    if not options:
        return []
    open_concepts = set().union(*(option.concepts for option in options)) - problem.covered
    limits: dict[tuple[str, Hashable], int] = {
        **{("unit", unit): budget for unit, budget in enumerate(problem.budgets)},
        **{("image", option.image): 1 for option in options},
        **{("concept", concept): 0 for concept in open_concepts},
    }
    row = {key: number for number, key in enumerate(limits)}
    cells = [(1, row["concept", c], len(options) + n) for n, c in enumerate(open_concepts)]
    for n, option in enumerate(options):
        cells += [(1, row["unit", option.unit], n), (1, row["image", option.image], n)]
        cells += [(-1, row["concept", concept], n) for concept in option.concepts & open_concepts]
    weights, rows, columns = zip(*cells, strict=True)
    gains = [o.value - beta * len(o.concepts) for o in options] + [2 * beta] * len(open_concepts)
    matrix = coo_array((weights, (rows, columns)), shape=(len(row), len(gains)))
    is_option = (np.arange(len(gains)) < len(options)).astype(float)
    constraints = [LinearConstraint(matrix, ub=list(limits.values()))]

    def maximise(profit: np.ndarray) -> list[Option]:
        result = milp(
            -profit,
            constraints=constraints,
            integrality=is_option,
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        return [option for option, x in zip(options, result.x, strict=False) if x > 0.5]

    if problem.fill:
        constraints.append(LinearConstraint(is_option, lb=len(maximise(is_option))))
    return maximise(np.array(gains))
