"""Answering the Preview button on Prolific's study page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from annotation.campaigns.queries import campaigns_of
from annotation.models.campaigns import Campaign
from enrich_site.access import user_of


def preview_response(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Our preview for the campaign's researchers, and for anyone else a page that offers to sign in.

    Any rater can make up a preview's ids. The preview would give them the checks' answers and the
    completion code, and its address holds the campaign's name, which may name the systems.
    """
    if _is_researcher_of(request, campaign):
        return redirect("rating:preview", campaign.slug)
    context = {"signed_in": request.user.is_authenticated, "link": request.get_full_path()}
    return HttpResponse(render_to_string("annotation/prolific/preview.html", context))


def _is_researcher_of(request: HttpRequest, campaign: Campaign) -> bool:
    if not request.user.is_authenticated:
        return False
    user = user_of(request)
    return user.is_researcher and campaigns_of(user).filter(pk=campaign.pk).exists()
