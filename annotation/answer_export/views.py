from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotation.answer_export.files import RECORDS, export_descriptions, file_lines
from annotation.campaigns.queries import campaign_or_404
from annotation.models.campaigns import Campaign
from enrich_site.downloads import attachment


def export_list(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    files = export_descriptions(campaign)
    return render(request, "annotation/answer_export/list.html", {"campaign": campaign, "files": files})


def download(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    return export_response(campaign_or_404(request, slug), name, request.GET.get("platform_ids") == "true")


def export_response(campaign: Campaign, name: str, platform_ids: bool) -> HttpResponseBase:
    filename = f"{campaign.slug}-identifying-{name}" if platform_ids else f"{campaign.slug}-{name}"
    media_type = "application/jsonl" if name == RECORDS else "text/csv"
    return attachment(filename, file_lines(campaign, name, platform_ids), f"{media_type}; charset=utf-8")
