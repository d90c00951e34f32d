"""How a long operation says where it is, without knowing who is watching."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
CLEAR_LINE = "\x1b[K"


class Cancelled(BaseException):
    """Not an Exception, so that code which skips a bad file cannot swallow it."""


class Progress:
    """Counts steps and shows nothing. Subclasses show them, or raise `Cancelled`, in `changed`."""

    def __init__(self) -> None:
        self.label = ""
        self.done = 0
        self.total = 0
        self.started = time.monotonic()

    def start(self, label: str, total: int = 0) -> None:
        """Begin a stage. A total of 0 means that its length is unknown."""
        self.label = label
        self.done = 0
        self.total = total
        self.started = time.monotonic()
        self.changed()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        self.changed()

    def track(self, items: Collection[T], label: str) -> Iterator[T]:
        self.start(label, len(items))
        for item in items:
            yield item
            self.advance()

    def changed(self) -> None:
        pass

    def commit(self) -> None:
        """Call inside the transaction that stores the work: the last moment to be cancelled."""
        self.changed()

    @property
    def seconds_left(self) -> float | None:
        if not 0 < self.done <= self.total:
            return None
        return (time.monotonic() - self.started) * (self.total - self.done) / self.done


SILENT = Progress()


class Part(Progress):
    """For one step of a larger stage: it leaves the bar alone, but is cancelled with the whole."""

    def __init__(self, whole: Progress) -> None:
        super().__init__()
        self.whole = whole

    def changed(self) -> None:
        self.whole.changed()


class TerminalProgress(Progress):
    """Writes to stderr, and only once the work has taken long enough to wonder about."""

    def __init__(self) -> None:
        super().__init__()
        self.in_place = sys.stderr.isatty()
        self.shown_at = time.monotonic()

    def changed(self) -> None:
        seconds_between_lines = 0.5 if self.in_place else 5
        if time.monotonic() - self.shown_at < seconds_between_lines:
            return
        self.shown_at = time.monotonic()
        line = describe_progress(self.label, self.done, self.total, self.seconds_left)
        if self.in_place:
            print(CLEAR_LINE + line, end="\r", file=sys.stderr)
        else:
            print(line, file=sys.stderr)

    def clear(self) -> None:
        if self.in_place:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)


def describe_progress(label: str, done: int, total: int, seconds_left: float | None) -> str:
    """Such as "Embedding: 20 of 1,000, about 3 min left"."""
    words = label
    if total:
        words += f": {done:,} of {total:,}"
    if seconds_left is not None:
        words += f", {time_left(seconds_left)}"
    return words


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s left"
    if seconds < 90 * 60:
        return f"about {round(seconds / 60)} min left"
    return f"about {seconds / 3600:.1f} h left"
