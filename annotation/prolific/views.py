from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotation.campaigns.dashboard import dashboard
from annotation.campaigns.queries import campaign_or_404
from annotation.campaigns.replies import reported
from annotation.prolific import studies, submissions
from annotation.prolific.links import study_url
from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.links import public_link


def study(request: HttpRequest, slug: str) -> HttpResponse:
    campaign, posted = campaign_or_404(request, slug), request.POST
    if request.method == "POST":
        with reported(request, "Saved."):
            match posted.get("action"):
                case "token":
                    studies.connect(campaign, api_token=posted.get("api_token", "").strip())
                case "study":
                    studies.connect(campaign, study_id=posted.get("study_id", ""))
                case "draft":
                    studies.draft_study(
                        campaign, posted.get("name", ""), posted.get("description", ""), posted.get("project", "")
                    )
                case "sync":
                    return redirect(submissions.sync_later(campaign, user_of(request)))
                case _:
                    raise InputError("That is not something this page can do.")
        return redirect("prolific:study", slug)
    found, figures = studies.study_of(campaign), dashboard(campaign)
    payments = submissions.payments(campaign, figures)
    context = {
        "campaign": campaign,
        "study_id": found.study_id,
        "has_token": bool(found.api_token),
        "synced_at": found.synced_at,
        "study_url": study_url(public_link(request, campaign.entry_path)),
        "is_public": bool(settings.PUBLIC_URL),
        "listing": studies.LISTINGS[campaign.kind],
        "figures": figures,
        "payments": payments,
        "approve": ",".join(each.person.external_id for each in payments["approve"]),
    }
    return render(request, "annotation/prolific/study.html", context)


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
