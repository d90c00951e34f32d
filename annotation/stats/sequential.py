"""The test by section for a campaign whose results can be seen, and acted on, while it runs.

Two boundaries share the 5%, and crossing either gives a verdict:

- A tenth goes to the mixture t-test, which holds at any number of sections. It finds large gaps early.
- The rest goes to a straight line that the running sum of gaps must cross. The line falls towards the planned
  end, so the last test is nearly the plain one, and a few unfilled places cost little.
"""

from dataclasses import dataclass
from functools import cache
from math import exp, inf, log, log1p, sqrt

from scipy import optimize, special

from annotation.stats.ttests import ALPHA, SectionTest

MIXTURE_SHARE = 0.1
LINE_SHARE = 1 - MIXTURE_SHARE
# The line starts this many times its final height above that height.
LINE_FALL = 2


@dataclass(frozen=True)
class Looks:
    progress: float  # the share of the planned work that is done, from 0 to 1
    widest_gap: float  # the length of the question's scale


@dataclass(frozen=True)
class SequentialTest(SectionTest):
    """Its two-sided p and its interval hold at all looks together."""

    looks: Looks

    @property
    def p_two_sided(self) -> float:
        by_mixture = mixture_p(self.t, self.df) / MIXTURE_SHARE
        by_line = line_p(self.p_single_look, self.looks.progress) / LINE_SHARE
        return min(by_mixture, by_line, 1.0)

    def interval(self, level: float = 1 - ALPHA) -> tuple[float, float]:
        """The first few sections may rule out nothing, and then it is the whole scale."""
        margin = critical_t(1 - level, self.df, self.looks.progress) * self.error
        widest = self.looks.widest_gap
        return max(self.estimate - margin, -widest), min(self.estimate + margin, widest)


def allow_for_looks(test: SectionTest, looks: Looks | None) -> SectionTest:
    """The same estimate under the two boundaries. Without `looks`, the test as it is."""
    if looks is None:
        return test
    return SequentialTest(**vars(test), looks=looks)


def critical_t(alpha: float, df: float, progress: float) -> float:
    """The smallest t that crosses a boundary, if all looks together may err with chance `alpha`."""
    by_mixture = _mixture_critical_t(alpha * MIXTURE_SHARE, df)
    by_line = _line_critical_t(alpha * LINE_SHARE, df, progress)
    return min(by_mixture, by_line)


def mixture_p(t: float, df: float) -> float:
    """One over the Bayes factor for a standard normal prior on the gap, in standard deviations.

    With no gap that factor is a martingale, so it ever reaches 1/p with a chance of at most p.
    """
    sections = df + 1
    fit = log1p(t**2 / df) - log1p(t**2 / (df * (sections + 1)))
    return exp(log1p(sections) / 2 - sections / 2 * fit)


def _mixture_critical_t(alpha: float, df: float) -> float:
    sections = df + 1
    ratio = exp((log1p(sections) - 2 * log(alpha)) / sections)
    if ratio >= sections + 1:
        return inf
    return sqrt(df * (ratio - 1) / (1 - ratio / (sections + 1)))


def line_p(p_single_look: float, progress: float) -> float:
    """The chance that, with no gap, the sum ever crosses the line on which it stands at this look."""
    z = -float(special.ndtri(max(p_single_look / 2, 1e-300)))
    return _crossing_chance(z * sqrt(progress) / _line_shape(progress))


def _line_critical_t(alpha: float, df: float, progress: float) -> float:
    if progress == 0:
        return inf
    z = _final_height(alpha) * _line_shape(progress) / sqrt(progress)
    tail = float(special.ndtr(-z))
    if tail < 1e-100:  # SciPy's quantiles are not reliable so far out, and no data gets there.
        return inf
    return -float(special.stdtrit(df, tail))


def _line_shape(progress: float) -> float:
    """The line's height, as a multiple of its final one."""
    return 1 + LINE_FALL * (1 - progress)


def _crossing_chance(final_height: float) -> float:
    """For a Brownian motion, and the line or its mirror image: the formula of Bachelier and Lévy, doubled."""
    fall = LINE_FALL * final_height
    start = final_height + fall
    ends_above = float(special.ndtr(-final_height))
    comes_back = exp(2 * start * fall + float(special.log_ndtr(-start - fall)))
    return 2 * (ends_above + comes_back)


@cache
def _final_height(alpha: float) -> float:
    return float(optimize.brentq(lambda height: _crossing_chance(height) - alpha, 0, 20))
