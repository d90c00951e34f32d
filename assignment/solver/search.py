"""Greedy selection, and the local search that improves on it.

C - R is submodular but not monotone, so greedy has no 1 - 1/e guarantee here. The benchmarks
measure both solvers against the exact optimum.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable

from assignment.solver.objectives import Option, Problem

TOLERANCE = 1e-9
MOST_RIVALS = 3  # pictures that one move may unseat for covering the same concepts


class Solution:
    """A feasible choice of options that keeps its objective up to date."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # Each unit's options, the highest ceiling first.
        self.options: list[list[Option]] = [[] for _ in problem.budgets]
        for option in sorted(problem.options, key=problem.ceiling, reverse=True):
            self.options[option.unit].append(option)
        # The chosen options: by unit, by picture, and by each concept that they cover.
        self.placed: list[list[Option]] = [[] for _ in problem.budgets]
        self.by_image: dict[str, Option] = {}
        self.covering: dict[Hashable, list[Option]] = defaultdict(list)
        self.total = 0.0

    def gain(self, option: Option) -> float:
        """A new concept raises C by one; a covered one raises R by one."""
        change = 0
        for concept in option.concepts:
            is_covered = self.covering[concept] or concept in self.problem.covered
            change += -1 if is_covered else 1
        return option.value + self.problem.beta * change

    def has_room(self, unit: int) -> bool:
        return len(self.placed[unit]) < self.problem.budgets[unit]

    def add(self, option: Option) -> None:
        self.total += self.gain(option)
        for concept in option.concepts:
            self.covering[concept].append(option)
        self.placed[option.unit].append(option)
        self.by_image[option.image] = option

    def remove(self, option: Option) -> None:
        del self.by_image[option.image]
        self.placed[option.unit].remove(option)
        for concept in option.concepts:
            self.covering[concept].remove(option)
        self.total -= self.gain(option)

    def extend(self, units: Iterable[int]) -> list[Option]:
        """Fill these units by adding the best option again and again. Returns the options added.

        This is lazy greedy: gains only fall, so an old gain is an upper bound, and only the top of the heap is checked.
        """
        # Of (-bound, unit, rank in the unit's options, whether it is on the heap for the first time).
        heap: list[tuple[float, int, int, bool]] = []

        def reveal(unit: int, first: int) -> None:
            # A unit's options are in the order of their ceilings, so the rest can wait behind this one.
            options = self.options[unit]
            for rank in range(first, len(options)):
                if options[rank].image not in self.by_image:
                    heapq.heappush(heap, (-self.problem.ceiling(options[rank]), unit, rank, True))
                    break

        for unit in units:
            reveal(unit, 0)
        added = []
        while heap:
            negated_bound, unit, rank, is_new = heapq.heappop(heap)
            bound = -negated_bound
            if bound <= 0 and not self.problem.fill:
                break
            if not self.has_room(unit):
                continue
            option = self.options[unit][rank]
            if option.image not in self.by_image:
                gain = self.gain(option)
                if gain < bound:
                    heapq.heappush(heap, (-gain, unit, rank, False))
                else:
                    self.add(option)
                    added.append(option)
            if is_new and self.has_room(unit):
                reveal(unit, rank + 1)
        return added

    def try_move(self, option: Option, evicted: list[Option]) -> bool:
        """Put `option` in, refill the places of the evicted, and keep the result if it is better."""
        before = self.total
        for other in evicted:
            self.remove(other)
        self.add(option)
        emptied_units = {other.unit for other in evicted}
        added = [option, *self.extend(emptied_units)]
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
        """Look for a better option than `leaving`, or for any if that is None. Returns whether one was put in.

        The option may take its picture from another unit, and unseat a few pictures that cover its concepts.
        """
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
            rivals = self.sharing_a_concept(option).difference(blocking)
            if 0 < len(rivals) <= MOST_RIVALS and self.try_move(option, [*blocking, *sorted(rivals)]):
                return True
        return False

    def sharing_a_concept(self, option: Option) -> set[Option]:
        """The chosen options that cover any of this one's concepts."""
        sharing: set[Option] = set()
        for concept in option.concepts:
            sharing.update(self.covering[concept])
        return sharing

    def improve_unit(self, unit: int) -> bool:
        if self.has_room(unit) and self.improve(unit, None):
            return True
        return any(self.improve(unit, option) for option in list(self.placed[unit]))


def greedy(problem: Problem) -> list[Option]:
    """The paper's solver. Options come in the order in which they were picked."""
    return Solution(problem).extend(range(len(problem.budgets)))


def local_search(problem: Problem) -> list[Option]:
    """Greedy, then exchanges of pictures until none of them helps."""
    solution = Solution(problem)
    units = range(len(problem.budgets))
    solution.extend(units)
    improved = True
    while improved:
        improved = False
        for unit in units:
            if solution.improve_unit(unit):
                improved = True
    return list(solution.by_image.values())
