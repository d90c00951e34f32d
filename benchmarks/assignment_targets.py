"""The assignment rows of benchmarks/retrieval_targets.py. Each function gives one value per section."""

from collections import Counter

import numpy as np

from assignment.solver.exact import optimum
from assignment.solver.objectives import Problem, coverage, redundancy
from assignment.solver.search import greedy, local_search
from assignment.solver.sections import ScoredSection, Unit
from assignment.solver.systems import SYSTEMS, Settings, enrich_problem, global_problem, joint_problem

MEASURES = ("places", "gold", "gold in section", "coverage", "redundancy", "repeats")


def at_gold_counts(sections, gold, shortlists):
    """Scored sections with Gold's budgets. `gold` maps a subsection's key to the hashes of its authors' pictures."""
    scored = []
    for section, shortlist in zip(sections, shortlists, strict=True):
        units = []
        for position, subsection in enumerate(section.subsections.all()):
            budget = len(gold.get(subsection.key, ()))
            units.append(Unit(position, None, budget))
        scored.append(ScoredSection(shortlist, units))
    return scored


def measure(picks, sections, gold, judges):
    """Coverage and redundancy are read from the `judges`, so that every system meets the same cov."""
    rows = np.zeros((len(sections), len(MEASURES)), int)
    for at, (section, judge) in enumerate(zip(sections, judges, strict=True)):
        right = [gold.get(subsection.key, set()) for subsection in section.subsections.all()]
        own = [pick for pick in picks if pick.section == at]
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
    theirs = at_gold_counts(sections, gold, phrases)
    ours = at_gold_counts(sections, gold, enrich)
    placed = {}
    for name, system in SYSTEMS.items():
        picks = system(ours if name == "enrich" else theirs, Settings())
        placed[name] = measure(picks, sections, gold, judges=theirs)
    return placed


def gap(problem: Problem, solver) -> float:
    best = problem.objective(optimum(problem))
    return (best - problem.objective(solver(problem))) / abs(best)


def with_a_budget(scored_sections):
    return [section for section in scored_sections if any(unit.budget for unit in section.units)]


def solver_gaps(sections, gold, phrases, enrich):
    """{solver: shortfall as a share of the optimum}, on the sections that Gold gives a picture."""
    theirs = with_a_budget(at_gold_counts(sections, gold, phrases))
    ours = with_a_budget(at_gold_counts(sections, gold, enrich))
    problems = [enrich_problem(section, Settings()) for section in ours]
    return {
        "enrich": np.array([gap(problem, local_search) for problem in problems]),
        "enrich, greedy alone": np.array([gap(problem, greedy) for problem in problems]),
        "joint": np.array([gap(joint_problem([section]), greedy) for section in theirs]),
        "global": np.array([gap(global_problem([section]), greedy) for section in theirs]),
    }
