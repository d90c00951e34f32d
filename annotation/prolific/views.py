from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotation.campaigns.dashboard import dashboard
from annotation.campaigns.queries import campaign_or_404
from annotation.models.campaigns import Campaign
from annotation.prolific import studies, submissions
from annotation.prolific.jobs import queue_sync
from annotation.prolific.links import study_url
from annotation.tasks.kind import kind_of
from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.links import public_link
from enrich_site.versions import Version, digest


def study(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    version = Version(request, campaign, _settings_shown)
    if request.method == "POST":
        try:
            return _act(request, campaign, version)
        except InputError as error:
            messages.error(request, str(error))
    found = studies.study_of(campaign)
    figures = dashboard(campaign)
    payments = submissions.payments(campaign, figures)
    kind = kind_of(campaign)
    context = {
        "campaign": campaign,
        "version": digest(_settings_shown(campaign)),
        "study_id": found.study_id,
        "has_token": bool(found.api_token),
        "synced_at": found.synced_at,
        "study_url": study_url(public_link(request, campaign.entry_path)),
        "is_public": bool(settings.PUBLIC_URL),
        "name": request.POST.get("name", kind.prolific_name),
        "description": request.POST.get("description", kind.prolific_description),
        "figures": figures,
        "payments": payments,
        "approve": ",".join(each.person.external_id for each in payments["approve"]),
    }
    return render(request, "annotation/prolific/study.html", context, status=version.status)


def _settings_shown(campaign: Campaign) -> list[object]:
    """With the reward, so that no study is drafted at another than the page showed."""
    found = studies.study_of(campaign)
    return [found.study_id, found.api_token, campaign.reward]


def _act(request: HttpRequest, campaign: Campaign, version: Version) -> HttpResponse:
    posted = request.POST
    match posted.get("action"):
        case "token":
            api_token = posted.get("api_token", "").strip()
            studies.check_token(api_token)
            with version.held():
                studies.store(campaign, api_token=api_token)
        case "study":
            with version.held():
                studies.store(campaign, study_id=posted.get("study_id", ""))
        case "draft":
            version.check()
            studies.draft_study(
                campaign, posted.get("name", ""), posted.get("description", ""), posted.get("project", "")
            )
        case "sync":
            return redirect(queue_sync(campaign, user_of(request)))
        case _:
            raise InputError("That is not something this page can do.")
    messages.success(request, "Saved.")
    return redirect("prolific:study", campaign.slug)


@require_safe
def projects(request: HttpRequest, slug: str) -> HttpResponse:
    """The menu of projects, which follows the page through htmx so that the page never waits for Prolific."""
    campaign = campaign_or_404(request, slug)
    context: dict[str, object] = {}
    try:
        context["projects"] = studies.projects_of(campaign)
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "annotation/prolific/_projects.html", context)
