"""The assignment rows of the table of targets. Each function gives one value per section, for the bootstrap."""

from collections import Counter

import numpy as np

from assignment.solver.exact import optimum
from assignment.solver.objectives import Problem, coverage, redundancy
from assignment.solver.search import greedy, local_search
from assignment.solver.sheets import Sheet, Unit
from assignment.solver.systems import SYSTEMS, Settings, enrich_problem, global_problem, joint_problem

MEASURES = ("places", "gold", "gold in section", "coverage", "redundancy", "repeats")


def gold_sheets(sections, gold, shortlists):
    """Sheets at Gold's counts. `gold` maps a subsection's key to the hashes of its authors' pictures."""
    return [
        Sheet(
            shortlist, [Unit(at, None, len(gold.get(one.key, ()))) for at, one in enumerate(section.subsections.all())]
        )
        for section, shortlist in zip(sections, shortlists, strict=True)
    ]


def measure(picks, sections, gold, judges):
    """Coverage and redundancy are read from the `judges`, so that every system meets the same cov."""
    rows = np.zeros((len(sections), len(MEASURES)), int)
    for at, (section, judge) in enumerate(zip(sections, judges, strict=True)):
        right = [gold.get(one.key, set()) for one in section.subsections.all()]
        own = [pick for pick in picks if pick.sheet == at]
        images = Counter(pick.image for pick in own)
        # A picture outside the judge's shortlist is among no phrase's best, so it covers nothing.
        covered = dict(zip(judge.images, judge.covers, strict=True))
        covers = [covered.get(pick.image, ()) for pick in own]
        rows[at] = (
            len(own),
            sum(pick.image in right[pick.unit] for pick in own),
            len(set(images) & set().union(*right)),
            coverage(covers),
            redundancy(covers),
            len(own) - len(images),
        )
    return dict(zip(MEASURES, rows.T, strict=True))


def gold_placed(sections, gold, phrases, enrich):
    """{system: {measure: values}} at Gold's counts, with cov as the paper defines it on its phrases."""
    theirs, ours = gold_sheets(sections, gold, phrases), gold_sheets(sections, gold, enrich)
    return {
        name: measure(system(ours if name == "enrich" else theirs, Settings()), sections, gold, theirs)
        for name, system in SYSTEMS.items()
    }


def gap(problem: Problem, solver) -> float:
    best = problem.objective(optimum(problem))
    return (best - problem.objective(solver(problem))) / abs(best)


def solver_gaps(sections, gold, phrases, enrich):
    """{solver: shortfall as a share of the optimum}, on the sections that Gold gives a picture."""
    theirs, ours = (
        [sheet for sheet in gold_sheets(sections, gold, shortlists) if any(unit.budget for unit in sheet.units)]
        for shortlists in (phrases, enrich)
    )
    problems = [enrich_problem(sheet, Settings()) for sheet in ours]
    return {
        "enrich": np.array([gap(problem, local_search) for problem in problems]),
        "enrich, greedy alone": np.array([gap(problem, greedy) for problem in problems]),
        "joint": np.array([gap(joint_problem([sheet]), greedy) for sheet in theirs]),
        "global": np.array([gap(global_problem([sheet]), greedy) for sheet in theirs]),
    }
