from itertools import chain

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotation.campaigns.queries import campaign_or_404
from annotation.exports.files import DESCRIPTIONS, RECORDS, export_lines, export_names
from annotation.models.campaigns import Campaign
from enrich_site.downloads import attachment


def export_list(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    files = {name: DESCRIPTIONS[name] for name in export_names(campaign)}
    return render(request, "annotation/exports/list.html", {"campaign": campaign, "files": files})


def download(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    return export_response(campaign_or_404(request, slug), name, request.GET.get("platform_ids") == "true")


def export_response(campaign: Campaign, name: str, platform_ids: bool) -> HttpResponseBase:
    lines = export_lines(campaign, name, platform_ids)
    filename = f"{campaign.slug}{'-identifying' if platform_ids else ''}-{name}"
    if name == RECORDS:
        return attachment(filename, lines, "application/jsonl; charset=utf-8")
    return attachment(filename, chain(["\ufeff"], lines), "text/csv; charset=utf-8")
