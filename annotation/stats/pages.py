"""The unit of analysis: the mean score of one page, which is one rater's view of one system."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Means of equal scores can differ in their last bits, which must not pass for variance.
ROUNDING = 1e-9


class Undefined(Exception):
    """The data cannot support a statistic. The message says why, in words for the reader."""


@dataclass(frozen=True)
class Pages:
    """Page means for one question, with non-negative integer codes for where each came from."""

    score: Floats
    system: Codes
    section: Codes
    rater: Codes
    position: Codes

    def __getitem__(self, keep: Mask) -> "Pages":
        return Pages(**{name: column[keep] for name, column in vars(self).items()})

    def __len__(self) -> int:
        return len(self.score)

    def of(self, system: int) -> Floats:
        """The scores of this system's pages."""
        return self.score[self.system == system]

    def visits(self) -> Codes:
        """For each page, the code of its visit: one rater's reading of one section."""
        return renumber(self.section * (self.rater.max(initial=0) + 1) + self.rater)

    def gaps(self, a: int, b: int) -> tuple[Floats, Codes, Codes]:
        """System a minus system b in each visit that scored both, with its section and its rater."""
        visit = self.visits()
        first_page = np.unique(visit, return_index=True)[1]
        scores_a = group_means(visit[self.system == a], self.of(a), len(first_page))
        scores_b = group_means(visit[self.system == b], self.of(b), len(first_page))
        gaps = scores_a - scores_b
        both = ~np.isnan(gaps)
        return gaps[both], self.section[first_page][both], self.rater[first_page][both]


def renumber(codes: Codes | Floats) -> Codes:
    """The same groups, numbered from zero without gaps."""
    return np.unique(codes, return_inverse=True)[1]


def group_means(groups: Codes, values: Floats, size: int = 0) -> Floats:
    """The mean of each group, and NaN for a group without values."""
    with np.errstate(invalid="ignore"):
        return np.bincount(groups, values, size) / np.bincount(groups, minlength=size)


def deviations(groups: Codes, values: Floats) -> Floats:
    """Each value, minus the mean of its group."""
    return values - group_means(groups, values)[groups]
