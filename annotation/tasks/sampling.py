"""Seeded samples of sections and pairs."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def stratified_sample(units: Sequence[T], size: int, seed: int, stratum: Callable[[T], str]) -> list[T]:
    """Draw `size` units, equally many from each stratum as far as its units last.

    The sample keeps the order of `units`. With the same seed, a larger sample holds a smaller one,
    so a pilot can grow into the study.
    """
    generator = random.Random(seed)
    strata = defaultdict(list)
    for index, unit in enumerate(units):
        strata[stratum(unit)].append(index)
    queues = [strata[name] for name in sorted(strata)]
    for queue in queues:
        generator.shuffle(queue)
    generator.shuffle(queues)

    in_turns = []
    for turn in zip_longest(*queues):
        in_turns += [index for index in turn if index is not None]
    return [units[index] for index in sorted(in_turns[:size])]
