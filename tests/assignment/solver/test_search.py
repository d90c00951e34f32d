"""The solvers against a naive reading of the paper's formulas, and against brute force."""

import itertools
import random
from collections import Counter

import pytest

from assignment.solver.exact import optimum
from assignment.solver.objectives import Option, Problem, coverage, redundancy
from assignment.solver.search import greedy, local_search

CONCEPTS = range(6)


def random_problem(seed):
    rng = random.Random(seed)
    budgets = [rng.randint(0, 2) for _ in range(rng.randint(1, 3))]
    options = [
        Option(unit, image, rng.random(), frozenset(rng.sample(CONCEPTS, rng.randint(0, 3))))
        for unit in range(len(budgets))
        for image in rng.sample("abcde", 4)
    ]
    covered = frozenset(rng.sample(CONCEPTS, rng.randint(0, 2)))
    return Problem(options, budgets, rng.choice([0, 0.1, 1]), rng.random() < 0.5, covered)


def naive_coverage(covers):
    return sum(any(concept in cover for cover in covers) for concept in CONCEPTS)


def naive_redundancy(covers):
    times = sum(concept in cover for concept in CONCEPTS for cover in covers)
    return times - naive_coverage(covers)


def naive_objective(problem, chosen):
    covers = [problem.covered, *(option.concepts for option in chosen)]
    spread = naive_coverage(covers) - naive_redundancy(covers) - len(problem.covered)
    return sum(option.value for option in chosen) + problem.beta * spread


def feasible(problem, chosen):
    used = Counter(option.unit for option in chosen)
    distinct = len({option.image for option in chosen}) == len(chosen)
    return distinct and all(count <= problem.budgets[unit] for unit, count in used.items())


def merit(problem, chosen):
    return len(chosen) * problem.fill, round(naive_objective(problem, chosen), 6)


@pytest.mark.parametrize("seed", range(30))
def test_objectives_follow_the_formulas(seed):
    problem = random_problem(seed)
    chosen = random.Random(seed).sample(problem.options, seed % 5)
    covers = [option.concepts for option in chosen]
    assert coverage(covers) == naive_coverage(covers)
    assert redundancy(covers) == naive_redundancy(covers)
    assert problem.objective(chosen) == pytest.approx(naive_objective(problem, chosen))


@pytest.mark.parametrize("seed", range(60))
def test_each_greedy_step_takes_the_largest_gain(seed):
    problem = random_problem(seed)
    expected = []
    while allowed := [o for o in problem.options if feasible(problem, [*expected, o])]:
        best = max(allowed, key=lambda option: naive_objective(problem, [*expected, option]))
        if merit(problem, [*expected, best]) <= merit(problem, expected):
            break
        expected.append(best)
    assert greedy(problem) == expected


@pytest.mark.parametrize("seed", range(40))
def test_integer_programme_agrees_with_brute_force(seed):
    problem = random_problem(seed)
    best = max(
        merit(problem, chosen)
        for size in range(sum(problem.budgets) + 1)
        for chosen in itertools.combinations(problem.options, size)
        if feasible(problem, chosen)
    )
    assert merit(problem, optimum(problem)) == best


def test_local_search_is_feasible_and_never_worse_than_greedy():
    improved = 0
    for problem in map(random_problem, range(300)):
        chosen = local_search(problem)
        assert feasible(problem, chosen)
        assert merit(problem, chosen) >= merit(problem, greedy(problem))
        improved += merit(problem, chosen) > merit(problem, greedy(problem))
    assert improved > 20


def test_local_search_frees_the_only_picture_that_another_unit_can_have():
    none = frozenset()
    options = [Option(0, "a", 0.9, none), Option(0, "b", 0.1, none), Option(1, "a", 0.2, none)]
    assert set(local_search(Problem(options, [1, 1], beta=0))) == set(options[1:])
    assert local_search(Problem(options, [1, 1], beta=0, fill=False)) == options[:1]
