"""What a verdict is worth on few sections, in seeded simulated campaigns of two systems.

Run with `python -m benchmarks.few_sections [--campaigns N]`.
"""

from dataclasses import dataclass, field
from statistics import median

import numpy as np

from annotation.stats.comparison import compare
from annotation.stats.pages import Pages
from annotation.stats.planning import Design
from annotation.stats.ttests import ALPHA
from benchmarks.significance import ADVANTAGE, SEED, simulate
from benchmarks.tools import option_parser, print_header, print_row

RATERS_PER_SECTION = 3  # a campaign's default
SECTIONS = (2, 3, 4, 5, 6, 8)


@dataclass
class Outcome:
    """How many campaigns had each result, were there no least number of sections."""

    significant: int = 0  # by the paired t-test alone
    flukes: int = 0  # of those, only because the sections agreed by chance
    undone: int = 0  # of those, not significant without one rater drawn at random
    gaps: list[float] = field(default_factory=list)  # that the significant ones claim


def is_significant(pages: Pages) -> bool:
    return any(pair.by_section and pair.by_section.p_two_sided < ALPHA for pair in compare(pages).pairs)


def outcome(sections: int, count: int, advantage: float) -> Outcome:
    rng = np.random.default_rng([SEED, sections])
    found = Outcome()
    for _ in range(count):
        pages = simulate(rng, Design(sections, RATERS_PER_SECTION), advantage)
        pages = pages[pages.system < 2]
        for pair in compare(pages).pairs:
            if pair.by_section and pair.by_section.p_two_sided < ALPHA:
                excluded = rng.choice(np.unique(pages.rater))
                found.significant += 1
                found.flukes += pair.spread_is_a_fluke
                found.undone += not is_significant(pages[pages.rater != excluded])
                found.gaps.append(abs(pair.by_section.estimate))
    return found


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--campaigns", type=int, default=10_000)
    count = parser.parse_args().campaigns
    print_header("Sections", "No gap", "Of those, flukes", "A real gap", "Of those, flukes", "Undone", "Gap claimed")
    for sections in SECTIONS:
        equal = outcome(sections, count, 0)
        apart = outcome(sections, count, ADVANTAGE)
        print_row(
            sections,
            f"{equal.significant / count:.1%}",
            f"{equal.flukes / equal.significant:.0%}",
            f"{apart.significant / count:.1%}",
            f"{apart.flukes / apart.significant:.0%}",
            f"{apart.undone / apart.significant:.0%}",
            f"{median(apart.gaps):.2f}",
        )


if __name__ == "__main__":
    main()
