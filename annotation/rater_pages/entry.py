"""The campaign's own link, through which open-link and Prolific raters arrive."""

import secrets

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from annotation.models.campaigns import Campaign
from annotation.prolific.previews import preview_response
from annotation.prolific.visitors import Visit, check_visitor
from annotation.rater_pages.access import rater_view
from annotation.rater_pages.rendering import PageRenderer
from annotation.rating import allocation, participation
from enrich_site import limits
from enrich_site.errors import InputError

COOKIE = "enrich_rater"
COOKIE_SECONDS = 90 * 24 * 3600
# From one address to one campaign. A whole lecture hall may share an address.
NEW_RATERS_PER_HOUR = 300


@rater_view("GET", "HEAD", "POST")
def enter(request: HttpRequest, token: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, token=token, imported=False)
    translation.activate(campaign.raters_language)
    try:
        if campaign.recruitment == Campaign.Recruitment.PROLIFIC:
            return _from_prolific(request, campaign)
        if campaign.recruitment == Campaign.Recruitment.INVITATION:
            raise InputError(gettext("This study is by invitation. Please use the personal link that you were sent."))
    except InputError as error:
        return PageRenderer(campaign).notice("refused", 403, message=str(error))
    return _from_open_link(request, campaign)


def _from_open_link(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    known = campaign.participants.filter(token=request.COOKIES.get(COOKIE, "")).first()
    if known:
        return redirect(known.path)
    if request.method != "POST":  # Mail scanners and link previews only GET, so they take no place.
        return _refusal(campaign) or PageRenderer(campaign).welcome(visit=secrets.token_urlsafe())
    # The token follows from the visit, so a double click on Start takes one place, not two.
    visit = request.POST.get("visit") or secrets.token_urlsafe()
    token = salted_hmac(campaign.token, visit, algorithm="sha256").hexdigest()[:32]
    known = campaign.participants.filter(token=token).first()
    response = redirect(known.path) if known else _admit(request, campaign, confirmed=False, token=token)
    response.set_cookie(
        COOKIE, token, COOKIE_SECONDS, path=request.path, secure=request.is_secure(), httponly=True, samesite="Lax"
    )
    return response


def _from_prolific(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    person = request.GET.get("PROLIFIC_PID", "").strip()
    study = request.GET.get("STUDY_ID", "").strip()
    session = request.GET.get("SESSION_ID", "").strip()
    known = campaign.participants.filter(external_id=person).exclude(external_id="").first()
    is_back = bool(known and session and known.session_id == session)
    same_study = Campaign.objects.filter(pk=campaign.pk, prolific__study_id=study)
    if known and is_back and same_study.exists():
        return redirect(known.path)

    visit = check_visitor(campaign, person, study, session)
    if visit is Visit.PREVIEW:
        return preview_response(request, campaign)
    if known and is_back:
        return redirect(known.path)
    if known:  # A Prolific id is no secret, so it alone opens nobody's work.
        raise InputError(gettext("You began this study with another link. Please open it again from Prolific."))
    return _admit(request, campaign, confirmed=visit is Visit.CONFIRMED, external_id=person, session_id=session)


def _admit(request: HttpRequest, campaign: Campaign, *, confirmed: bool, **identity: str) -> HttpResponse:
    refusal = _refusal(campaign)
    if refusal:
        return refusal
    if not limits.allow(f"join {campaign.pk} {limits.client_address(request)}", NEW_RATERS_PER_HOUR, 3600):
        return PageRenderer(campaign).notice("busy", 429)
    participant = participation.join(campaign, confirmed=confirmed, **identity)
    if participant is None:
        return PageRenderer(campaign).notice(participation.why_no_work(campaign))
    return redirect(participant.path)


def _refusal(campaign: Campaign) -> HttpResponse | None:
    if campaign.state == Campaign.State.OPEN and allocation.has_room(campaign):
        return None
    return PageRenderer(campaign).notice(participation.why_no_work(campaign))
