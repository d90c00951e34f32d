"""The paired gap between two methods, and what its interval allows one to say."""

from typing import NamedTuple


def gap_in_words(gap: float, low: float, high: float) -> str:
    return f"{gap:+z.1f} points (95% interval {low:+z.1f} to {high:+z.1f})".replace("-", "−")


class Lead(NamedTuple):
    """By how many percentage points the first method leads the second, with the paired 95% interval."""

    first: str
    second: str
    gap: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0

    def verdict(self, does: str) -> str:
        """One sentence. `does` says what the better method does more often."""
        ahead = self.first if self.gap >= 0 else self.second
        behind = self.second if self.gap >= 0 else self.first
        if self.is_clear:
            return f"{ahead} {does} more often than {behind}."
        if round(self.gap, 1) == 0:
            return f"{ahead} and {behind} are level, within the noise."
        return f"{ahead} is ahead of {behind}, but its lead is within the noise."

    def figures(self) -> str:
        gap = gap_in_words(self.gap, self.low, self.high)
        meaning = "a clear gap" if self.is_clear else "within the noise"
        return f"{self.first} against {self.second}: {gap}, {meaning}."


class Verdict(NamedTuple):
    """What a page of measurements opens with. `partials/verdict.html` shows it."""

    main: str
    explanation: str = ""
    leads: tuple[Lead, ...] = ()
