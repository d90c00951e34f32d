"""Greedy selection, and the local search that improves on it.

C - R is submodular but not monotone, so greedy has no 1 - 1/e guarantee here. The benchmarks
measure both solvers against the exact optimum.
"""

import heapq
from collections import Counter
from collections.abc import Iterable

from assignment.solver.objectives import Option, Problem

TOLERANCE = 1e-9


class Selection:
    """A feasible choice of options that keeps its objective up to date."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.options: list[list[Option]] = [[] for _ in problem.budgets]
        for option in sorted(problem.options, key=problem.ceiling, reverse=True):
            self.options[option.unit].append(option)
        self.placed: list[list[Option]] = [[] for _ in problem.budgets]
        self.by_image: dict[str, Option] = {}
        self.times_covered = Counter(problem.covered)
        self.total = 0.0

    def gain(self, option: Option) -> float:
        """A new concept raises C by one; a covered one raises R by one."""
        repeated = sum(self.times_covered.get(concept, 0) > 0 for concept in option.concepts)
        return self.problem.ceiling(option) - 2 * self.problem.beta * repeated

    def has_room(self, unit: int) -> bool:
        return len(self.placed[unit]) < self.problem.budgets[unit]

    def add(self, option: Option) -> None:
        self.total += self.gain(option)
        self.times_covered.update(option.concepts)
        self.placed[option.unit].append(option)
        self.by_image[option.image] = option

    def remove(self, option: Option) -> None:
        del self.by_image[option.image]
        self.placed[option.unit].remove(option)
        self.times_covered.subtract(option.concepts)
        self.total -= self.gain(option)

    def extend(self, units: Iterable[int]) -> list[Option]:
        """Add the best option again and again. Gains only fall, so stale ones are bounds."""
        heap = [
            (-self.problem.ceiling(option), unit, rank)
            for unit in units
            if self.has_room(unit)
            for rank, option in enumerate(self.options[unit])
        ]
        heapq.heapify(heap)
        added = []
        while heap:
            bound, unit, rank = heapq.heappop(heap)
            option = self.options[unit][rank]
            if option.image in self.by_image or not self.has_room(unit):
                continue
            gain = self.gain(option)
            if gain < -bound:
                heapq.heappush(heap, (-gain, unit, rank))
            elif gain > 0 or self.problem.fill:
                self.add(option)
                added.append(option)
        return added

    def try_move(self, option: Option, evicted: list[Option]) -> bool:
        """Put `option` in, refill the places of the evicted, and keep the result if it is better."""
        before = self.total
        for other in evicted:
            self.remove(other)
        self.add(option)
        added = [option, *self.extend({other.unit for other in evicted})]
        if self.problem.fill and len(added) != len(evicted):
            better = len(added) > len(evicted)
        else:
            better = self.total > before + TOLERANCE
        if not better:
            for other in added:
                self.remove(other)
            for other in evicted:
                self.add(other)
        return better

    def improve(self, unit: int, leaving: Option | None) -> bool:
        """Try each option that this place would prefer if other places did not stand in its way."""
        worth = float("-inf") if self.problem.fill else 0.0
        if leaving:
            self.remove(leaving)
            worth = self.gain(leaving)
            self.add(leaving)
        for option in self.options[unit]:
            if self.problem.ceiling(option) <= worth + TOLERANCE:
                break
            holder = self.by_image.get(option.image)
            if holder and holder.unit == unit:
                continue
            blocking = [other for other in (leaving, holder) if other]
            if self.try_move(option, blocking):
                return True
            rivals = [
                other
                for other in self.by_image.values()
                if not other.concepts.isdisjoint(option.concepts) and other not in blocking
            ]
            if rivals and self.try_move(option, blocking + rivals):
                return True
        return False

    def improve_unit(self, unit: int) -> bool:
        if self.has_room(unit) and self.improve(unit, None):
            return True
        return any(self.improve(unit, option) for option in list(self.placed[unit]))


def greedy(problem: Problem) -> list[Option]:
    """The paper's solver. Options come in the order in which they were picked."""
    return Selection(problem).extend(range(len(problem.budgets)))


def local_search(problem: Problem) -> list[Option]:
    """Greedy, then exchanges of pictures until none of them helps."""
    selection, units = Selection(problem), range(len(problem.budgets))
    selection.extend(units)
    while sum(selection.improve_unit(unit) for unit in units):
        pass
    return list(selection.by_image.values())
