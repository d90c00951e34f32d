"""Moved to `annotation.tasks.kind`."""

from annotation.tasks.kind import default_consent, default_settings

__all__ = ["default_consent", "default_settings"]
