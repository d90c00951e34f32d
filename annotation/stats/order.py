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
    return _position_test(pages, pages.visits(), pages.system)


def unpaired_order_effect(pages: Pages) -> FTest:
    """One-way analysis of variance. Like comparing the bands by eye, it lets raters' differences hide an effect."""
    alike = np.zeros(len(pages), np.intp)
    return _position_test(pages, alike, alike)


def _position_test(pages: Pages, block: Codes, covariate: Codes) -> FTest:
    if len(np.unique(pages.position)) < 2:
        raise Undefined("pages in two or more positions are needed")

    def within_block(values: Floats) -> Floats:
        return values - group_means(block, values)[block]

    def fit(*factors: Codes) -> tuple[float, int]:
        design = np.column_stack([within_block(1.0 * (f == level)) for f in factors for level in np.unique(f)])
        score = within_block(pages.score)
        coefficients, _, rank, _ = np.linalg.lstsq(design, score, rcond=ROUNDING)
        return float(np.square(score - design @ coefficients).sum()), int(rank)

    error_without, rank_without = fit(covariate)
    error, rank = fit(covariate, pages.position)
    df_effect, df_error = rank - rank_without, len(pages) - int(block.max()) - 1 - rank
    if df_effect < 1 or df_error < 1:
        raise Undefined("too few orders were seen to tell position from system")
    if error < ROUNDING:
        raise Undefined("the scores do not vary, so there is no spread to test against")
    f = max(error_without - error, 0) / df_effect / (error / df_error)
    return FTest(f, df_effect, df_error, float(special.fdtrc(df_effect, df_error, f)))
