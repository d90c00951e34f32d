"""Does a page's place in the rater's sequence change its score?"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from annotation.stats.pages import ROUNDING, Codes, Floats, Pages, Undefined, group_means


@dataclass(frozen=True)
class FTest:
    f: float
    df_effect: int
    df_error: int
    p: float


def order_effect(pages: Pages) -> FTest:
    """Repeated-measures F test of position, given the system and the rater's reading of a section."""
    if len(np.unique(pages.position)) < 2:
        raise Undefined("every page was shown in the same position")
    visit = pages.visits()

    def within_visit(values: Floats) -> Floats:
        return values - group_means(visit, values)[visit]

    def fit(*factors: Codes) -> tuple[float, int]:
        design = np.column_stack([within_visit(1.0 * (f == level)) for f in factors for level in np.unique(f)])
        score = within_visit(pages.score)
        coefficients, _, rank, _ = np.linalg.lstsq(design, score, rcond=ROUNDING)
        return float(np.square(score - design @ coefficients).sum()), int(rank)

    error_without, rank_without = fit(pages.system)
    error, rank = fit(pages.system, pages.position)
    df_effect, df_error = rank - rank_without, len(pages) - int(visit.max()) - 1 - rank
    if df_effect < 1 or df_error < 1:
        raise Undefined("too few orders were seen to tell position from system")
    if error < ROUNDING:
        raise Undefined("the scores do not vary, so there is no spread to test against")
    f = max(error_without - error, 0) / df_effect / (error / df_error)
    return FTest(f, df_effect, df_error, float(special.fdtrc(df_effect, df_error, f)))
