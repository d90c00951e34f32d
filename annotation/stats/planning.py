"""How many sections and raters the test by section needs to detect a difference."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from math import ceil, comb, isnan, sqrt

import numpy as np
from scipy import special

from annotation.stats.pages import ROUNDING, Codes, Floats, Pages, Undefined, deviations, renumber
from annotation.stats.sequential import critical_t
from annotation.stats.ttests import ALPHA, FEWEST_SECTIONS, two_way_df

# No design is offered beyond these: several whole textbooks, and about a working day for one person.
MOST_SECTIONS = 1000
MOST_SECTIONS_PER_RATER = 20


@dataclass(frozen=True)
class Spread:
    """Standard deviations of the gap between two systems, in points of the question's scale.

    The gap varies with the `section`, with the `taste` that a rater carries from section to
    section, and with the `noise` of one rater on one section.
    """

    section: float
    noise: float
    taste: float = 0.0


@dataclass(frozen=True)
class Design:
    sections: int
    raters_per_section: int
    sections_per_rater: int = 1
    systems: int = 2
    overlap: int = 0  # so many sections have one more rater

    @property
    def tasks(self) -> int:
        return self.sections * self.raters_per_section + self.overlap

    @property
    def raters(self) -> int:
        """Nobody takes a section twice, so the last few need a whole team too."""
        teams = ceil(self.sections / self.sections_per_rater)
        return self.raters_per_section * teams + ceil(self.overlap / self.sections_per_rater)


def power(design: Design, spread: Spread, difference: float) -> float:
    """The chance that a pair this far apart is called significant at the planned end, at Holm's strictest step."""
    if design.sections < FEWEST_SECTIONS or design.raters < 2:
        return 0.0
    # Each source's part of the variance of the mean gap.
    section = spread.section**2 / design.sections
    taste = spread.taste**2 / design.raters
    plain_sections = design.sections - design.overlap
    noise_in_means = plain_sections / design.raters_per_section + design.overlap / (design.raters_per_section + 1)
    noise = spread.noise**2 * noise_in_means / design.sections**2
    error = max(sqrt(section + taste + noise), ROUNDING)
    df = two_way_df(section + noise, design.sections, taste + noise, design.raters)
    strictest_alpha = ALPHA / comb(design.systems, 2)
    critical = critical_t(strictest_alpha, df, progress=1)
    missed = float(special.nctdtr(df, difference / error, critical))
    return 1.0 if isnan(missed) else 1 - missed  # SciPy gives NaN far out in the tail


def sections_needed(design: Design, spread: Spread, difference: float, wanted: float) -> Design:
    """The same design with the fewest sections that reach the wanted power, and no more than a rater can do."""
    sections_per_rater = min(design.sections_per_rater, MOST_SECTIONS_PER_RATER)

    def sized(sections: int) -> Design:
        return replace(design, sections=sections, sections_per_rater=sections_per_rater)

    def power_with(sections: int) -> float:
        return power(sized(sections), spread, difference)

    sections = bisect_left(range(MOST_SECTIONS + 1), wanted, key=power_with)
    if sections > MOST_SECTIONS:
        raise Undefined(f"a difference this small needs over {MOST_SECTIONS:,} sections")
    return sized(sections)


def pilot_spread(pages: Pages, pairs: list[tuple[int, int]]) -> Spread:
    """The spread seen in a pilot, with variances averaged over the given pairs of systems."""
    estimates = []
    for a, b in pairs:
        gaps, section, rater = pages.gaps(a, b)
        if len(np.unique(section)) > 1:
            estimates.append(_variance_components(gaps, section, rater))
    if not estimates:
        raise Undefined("a pilot needs two systems scored on at least two sections")
    variances = np.maximum(np.mean(estimates, axis=0), 0)
    section_spread, noise, taste = np.sqrt(variances).tolist()
    if max(section_spread, noise, taste) < ROUNDING:
        raise Undefined("the pilot's scores do not vary, so it shows no spread")
    return Spread(section_spread, noise, taste)


def _variance_components(gaps: Floats, section: Codes, rater: Codes) -> Floats:
    """Section, noise and taste variances: sums of squares equated with their expectations."""
    in_sections = _squares_within(section, gaps)
    in_raters = _squares_within(rater, gaps)
    if not in_sections.df:  # One rater a section: assume the worst, that more raters would not help.
        return np.array([gaps.var(ddof=1), 0, 0])
    observed = [gaps.var() * len(gaps), in_sections.total, in_raters.total]
    # A row for each observed sum, and a column for each variance. If nobody did two sections, taste is 0.
    expected = [
        [in_sections.weight, len(gaps) - 1, in_raters.weight],
        [0, in_sections.df, in_sections.df],
        [in_raters.df, in_raters.df, 0] if in_raters.df else [0, 0, 1],
    ]
    return np.linalg.lstsq(np.array(expected), np.array(observed))[0]


@dataclass(frozen=True)
class _SumOfSquares:
    total: float
    df: int
    weight: float  # how often the variance between these groups enters the sum of squares of all gaps


def _squares_within(groups: Codes, gaps: Floats) -> _SumOfSquares:
    groups = renumber(groups)
    sizes = np.bincount(groups)
    return _SumOfSquares(
        total=float(np.square(deviations(groups, gaps)).sum()),
        df=len(gaps) - len(sizes),
        weight=len(gaps) - float(sizes @ sizes) / len(gaps),
    )
