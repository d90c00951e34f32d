"""Coverage and redundancy (equations 6 and 7 of the paper), and the problem that they pose."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


def coverage(covers: Iterable[Collection[Hashable]]) -> int:
    """C: how many concepts some picture covers. `covers` has each picture's concepts."""
    return len(set().union(*covers))


def redundancy(covers: Sequence[Collection[Hashable]]) -> int:
    """R: how many times a concept is covered beyond the first."""
    return sum(map(len, covers)) - coverage(covers)


class Option(NamedTuple):
    """One picture in one unit of text: what it is worth there, and the concepts it covers."""

    unit: int
    image: str
    value: float
    concepts: frozenset[Hashable]


@dataclass(frozen=True)
class Problem:
    """Choose options, within each unit's budget and no picture twice, to maximise `objective`.

    With `fill`, spending the budgets comes before the objective. `covered` holds the concepts
    that have a picture already.
    """

    options: Sequence[Option]
    budgets: Sequence[int]
    beta: float
    fill: bool = True
    covered: frozenset[Hashable] = frozenset()

    def objective(self, chosen: Sequence[Option]) -> float:
        """What the chosen options add to value + beta * (C - R)."""
        covers = [self.covered]
        covers += [option.concepts for option in chosen]
        added_coverage = coverage(covers) - len(self.covered)
        value = sum(option.value for option in chosen)
        return value + self.beta * (added_coverage - redundancy(covers))

    def ceiling(self, option: Option) -> float:
        """The most that an option can add: its gain when none of its concepts is covered."""
        return option.value + self.beta * len(option.concepts)

    @staticmethod
    def side_by_side(problems: Sequence["Problem"], share_concepts: bool = False) -> "Problem":
        """One problem from several that compete for pictures. Units are numbered on from one to the next."""
        options: list[Option] = []
        budgets: list[int] = []
        covered: set[Hashable] = set()
        for index, problem in enumerate(problems):
            # Tagged with its problem, a concept counts as covered only there.
            tag = None if share_concepts else index
            tagged: dict[frozenset[Hashable], frozenset[Hashable]] = {}  # Many options share one set.
            first_unit = len(budgets)
            for option in problem.options:
                if option.concepts not in tagged:
                    tagged[option.concepts] = frozenset((tag, concept) for concept in option.concepts)
                options.append(Option(first_unit + option.unit, option.image, option.value, tagged[option.concepts]))
            budgets += problem.budgets
            covered.update((tag, concept) for concept in problem.covered)
        return Problem(options, budgets, problems[0].beta, problems[0].fill, frozenset(covered))
