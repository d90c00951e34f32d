"""Moved to `annotation.rater_pages.urls`."""

from annotation.rater_pages.urls import app_name, urlpatterns

__all__ = ["app_name", "urlpatterns"]
