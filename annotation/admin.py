from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from annotation.campaigns.queries import campaigns_of
from annotation.models.campaigns import Campaign
from annotation.tasks.kind import kind_of
from enrich_site.access import user_of


@admin.register(Campaign)
class CampaignAdmin(admin.ModelAdmin[Campaign]):
    """A way to each campaign's results. Campaigns change only in their own pages, which keep them frozen."""

    list_display = ("name", "kind", "state", "comparison", "annotations")
    list_filter = ("kind", "state")
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Campaign]:
        return campaigns_of(user_of(request))

    @admin.display(description="Results")
    def comparison(self, campaign: Campaign) -> str:
        label = "Compare systems" if kind_of(campaign).compares_systems else "Agreement"
        return format_html('<a href="{}">{}</a>', reverse("results:campaign", args=[campaign.slug]), label)

    @admin.display(description="Annotations")
    def annotations(self, campaign: Campaign) -> str:
        url = reverse("exports:download", args=[campaign.slug, "answers.csv"])
        return format_html('<a href="{}">Download CSV</a>', url)

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        campaign = self.get_object(request, object_id)
        return redirect("results:campaign", campaign.slug) if campaign else redirect("results:list")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return getattr(request.user, "is_researcher", False)

    def has_view_permission(self, request: HttpRequest, obj: Campaign | None = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Campaign | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Campaign | None = None) -> bool:
        return False
