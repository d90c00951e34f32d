"""Does a page's place in the rater's sequence change its score?"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, stats
from statsmodels.regression.linear_model import OLS, RegressionResults

from annotation.stats.pages import ROUNDING, Codes, Floats, Pages, Undefined, deviations

TOO_FEW_ORDERS = "too few orders were seen to tell position from system"
NO_SPREAD = "the scores do not vary, so there is no spread to test against"


@dataclass(frozen=True)
class FTest:
    f: float
    df_effect: int
    df_error: int
    p: float


def order_effect(pages: Pages) -> FTest:
    """Repeated-measures F test of position, given the system and the rater's reading of a section."""
    _check_positions(pages)
    without_position = _fit_within_visits(pages, [pages.system])
    with_position = _fit_within_visits(pages, [pages.system, pages.position])
    df_error = int(with_position.df_resid)
    df_effect = int(without_position.df_resid) - df_error
    if df_effect < 1 or df_error < 1:
        raise Undefined(TOO_FEW_ORDERS)
    if with_position.ssr < ROUNDING:
        raise Undefined(NO_SPREAD)
    f, p, _ = with_position.compare_f_test(without_position)
    return FTest(max(float(f), 0.0), df_effect, df_error, float(p))  # Rounding can put F just below zero.


def unpaired_order_effect(pages: Pages) -> FTest:
    """One-way analysis of variance. Like comparing the bands by eye, it lets raters' differences hide an effect."""
    _check_positions(pages)
    samples = [pages.score[pages.position == position] for position in np.unique(pages.position)]
    df_effect = len(samples) - 1
    df_error = len(pages) - len(samples)
    if df_error < 1:
        raise Undefined(TOO_FEW_ORDERS)
    if np.square(deviations(pages.position, pages.score)).sum() < ROUNDING:
        raise Undefined(NO_SPREAD)
    f, p = stats.f_oneway(*samples)
    if f < 0:  # Rounding, where all positions have the same mean.
        return FTest(0.0, df_effect, df_error, 1.0)
    return FTest(float(f), df_effect, df_error, float(p))


def _check_positions(pages: Pages) -> None:
    if len(np.unique(pages.position)) < 2:
        raise Undefined("pages in two or more positions are needed")


def _fit_within_visits(pages: Pages, factors: list[Codes]) -> RegressionResults:
    """Least squares of the score on these factors, and on one mean for each visit.

    A column for each of thousands of visits would be slow. Subtracting each visit's mean from the
    score and from every other column leaves the same residuals.
    """
    visit = pages.visits()
    columns: list[Floats] = []
    for factor in factors:
        for level in np.unique(factor):
            columns.append(deviations(visit, (factor == level).astype(float)))
    independent_columns = linalg.orth(np.column_stack(columns), rcond=ROUNDING)
    design = np.column_stack([np.ones(len(pages)), independent_columns])
    model = OLS(deviations(visit, pages.score), design, hasconst=True)
    model.df_resid = len(pages) - len(np.unique(visit)) - independent_columns.shape[1]
    return model.fit()
