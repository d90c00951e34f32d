"""People's gap between two systems, made more precise by a model's scores on further sections.

This is prediction-powered inference with power tuning (PPI++, Angelopoulos et al., 2023). The model's
mean gap on people's sections is subtracted and its mean gap on the others is added. If people's sections are a random
part of all, these two have the same expectation, so a model's bias cancels.
"""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from annotation.stats.pages import ROUNDING, Codes, Floats, Pages, Undefined, group_means
from annotation.stats.sequential import Looks, allow_for_looks
from annotation.stats.ttests import SectionTest, section_test

# With fewer, the weight is mostly noise. `python -m benchmarks.judges` measures from here up.
FEWEST_RATED = 10
FEWEST_FURTHER = 5


@dataclass(frozen=True)
class Assisted:
    test: SectionTest
    weight: float  # of the model, from 0 (ignored) to 1
    correlation: float | None  # of the model's gaps and people's, over people's sections
    further_sections: int


def assisted_test(
    pages: Pages, a: int, b: int, predicted: Floats, further: Floats, looks: Looks | None = None
) -> Assisted:
    """The test by section of a minus b, with the model's gaps as a control.

    `predicted` is the model's gap in each of people's sections, indexed by the codes in `pages.section`.
    `further` is its gap in each section that people were not given. `looks` are those of people's own test.
    """
    sections, gaps = section_gaps(pages, a, b)
    if len(sections) < FEWEST_RATED:
        raise Undefined(f"people rated fewer than {FEWEST_RATED} sections")
    if len(further) < FEWEST_FURTHER:
        raise Undefined(f"the model judged fewer than {FEWEST_FURTHER} further sections")
    on_rated = predicted[sections]
    weight = tuned_weight(gaps, on_rated, further)

    # What the model does not explain is tested as people's gaps are, so raters who span sections stay clusters.
    explained = np.where(pages.system == a, weight * predicted[pages.section], 0.0)
    rest = section_test(replace(pages, score=pages.score - explained), a, b, weigh_raters=looks is not None)

    rated = len(sections)
    # The weight was fitted to these very sections. As in a regression with a random predictor, that shrinks
    # their spread by (n - 2) / (n - 1) and raises the true variance by (n - 2) / (n - 3).
    variance = rest.error**2 * (rated - 1) / (rated - 3)
    variance += weight**2 * _variance_of_all(on_rated, further) / len(further)
    estimate = rest.estimate + weight * float(further.mean())
    test = replace(rest, estimate=estimate, error=sqrt(variance), df=min(rest.df, rated - 2))
    return Assisted(allow_for_looks(test, looks), weight, _correlation(gaps, on_rated), len(further))


def section_gaps(pages: Pages, a: int, b: int) -> tuple[Codes, Floats]:
    """The sections that have scores for both systems, and the mean of a minus that of b in each."""
    size = int(pages.section.max(initial=-1)) + 1
    means_a = group_means(pages.section[pages.system == a], pages.of(a), size)
    means_b = group_means(pages.section[pages.system == b], pages.of(b), size)
    gaps = means_a - means_b
    sections = np.flatnonzero(~np.isnan(gaps))
    return sections, gaps[sections]


def tuned_weight(gaps: Floats, on_rated: Floats, further: Floats) -> float:
    """The weight that makes the estimate's variance smallest, kept between 0 and 1."""
    spread = _variance_of_all(on_rated, further)
    if spread < ROUNDING**2:
        return 0.0
    covariance = float(np.cov(gaps, on_rated, ddof=0)[0, 1])
    best = covariance / ((1 + len(gaps) / len(further)) * spread)
    return min(max(best, 0.0), 1.0)


def _variance_of_all(on_rated: Floats, further: Floats) -> float:
    return float(np.concatenate([on_rated, further]).var(ddof=1))


def _correlation(gaps: Floats, on_rated: Floats) -> float | None:
    if min(gaps.std(), on_rated.std()) < ROUNDING:
        return None
    return float(np.corrcoef(gaps, on_rated)[0, 1])
