"""Moved to `annotation.tasks.spans`."""

from annotation.tasks.spans import touched, words

__all__ = ["touched", "words"]
