"""Researchers' pages about a campaign's raters."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.campaigns import people
from annotation.campaigns.queries import campaign_or_404
from annotation.campaigns.replies import reported
from annotation.models.answers import Answer
from annotation.models.participants import Participant
from enrich_site.downloads import csv_response
from enrich_site.errors import InputError
from enrich_site.links import public_link
from enrich_site.versions import Version


def raters(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    if request.method == "POST":
        with reported(request, "Their links are in the table. Send each person their own."):
            people.invite(campaign, request.POST.get("names", "").splitlines(), request.POST.get("group", "").strip())
        return redirect("campaigns:raters", slug)
    found = people.find_raters(campaign, request.GET.get("q", ""), request.GET.get("show", ""))
    context = {
        "campaign": campaign,
        "page": Paginator(found, 100).get_page(request.GET.get("page")),
        "filters": {name: name.replace("_", " ").capitalize() for name in people.RATER_FILTERS},
        "site": public_link(request, "/").removesuffix("/"),
        "has_invitations": people.invitations(campaign).exists(),
    }
    return render(request, "annotation/campaigns/raters.html", context)


def invitation_links(request: HttpRequest, slug: str) -> HttpResponseBase:
    invited = people.invitations(campaign_or_404(request, slug))
    rows = [(each.external_id, each.group, each.state, public_link(request, each.path)) for each in invited]
    return csv_response(f"{slug}-invitations.csv", ["name", "group", "state", "link"], rows)


def record(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    rater = get_object_or_404(campaign.participants, pk=pk)
    version = Version(request, rater, _standing)
    if request.method == "POST":
        with reported(request):
            version.check()
            _decide(request, rater)
        return redirect("campaigns:rater", slug, pk)
    answers = Answer.objects.select_related("item_picture").prefetch_related("spans").order_by("pk")
    pages = campaign.pages.filter(task__participant=rater).select_related("task__item__passage").order_by("pk")
    pages = pages.prefetch_related(Prefetch("answers", answers))
    context = {
        "campaign": campaign,
        "rater": rater,
        "version": version,
        "link": public_link(request, rater.path),
        "questionnaire": list(rater.questionnaire.items()),
        "surplus_tasks": people.surplus_tasks(rater),
        "checks": rater.checks.order_by("pk"),
        "page": Paginator(pages, 25).get_page(request.GET.get("page")),
    }
    return render(request, "annotation/campaigns/rater.html", context)


def _decide(request: HttpRequest, rater: Participant) -> None:
    match request.POST.get("action"):
        case "exclude":
            people.exclude(rater, request.POST.get("reason", "").strip())
        case "reinstate":
            outcome = people.reinstate(rater)
            level = messages.WARNING if people.surplus_tasks(rater) else messages.SUCCESS
            messages.add_message(request, level, outcome)
        case "erase":
            people.erase(rater)
        case _:
            raise InputError("Choose to exclude, reinstate or erase.")


def _standing(rater: Participant) -> tuple[bool, str]:
    return rater.excluded, rater.exclusion_reason
