"""Moved to `annotation.rating.allocation`."""

from annotation.rating.allocation import has_room

__all__ = ["has_room"]
