"""The Django admin is open to researchers. Each model's admin says what they get there."""

from typing import Any

from django.contrib.admin import AdminSite, apps
from django.http import HttpRequest


class ResearchersAdminSite(AdminSite):
    site_header = "Enrich"
    site_title = "Enrich"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and getattr(request.user, "is_researcher", False)

    def get_urls(self) -> list[Any]:
        # That route redirects to any row's page, so it would name other people's campaigns.
        return [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]


class ResearchersAdminConfig(apps.AdminConfig):
    default_site = "enrich_site.admin_site.ResearchersAdminSite"
