"""The campaign's own link, through which open-link and Prolific raters arrive."""

import secrets
from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.crypto import salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotation.models.campaigns import Campaign
from annotation.rating import journey
from annotation.rating.screens import Screens
from enrich_site import limits
from enrich_site.errors import InputError

COOKIE = "enrich_rater"
COOKIE_SECONDS = 90 * 24 * 3600
# From one address to one campaign. A whole lecture hall may share an address.
NEW_RATERS_PER_HOUR = 300


def rater_view(*methods: str) -> Callable[[Callable[..., HttpResponse]], Callable[..., HttpResponse]]:
    """The secret in the address is the rater's only key, so there is no session to forge a request with."""
    return lambda view: login_not_required(csrf_exempt(require_http_methods(methods)(view)))


@rater_view("GET", "HEAD", "POST")
def enter(request: HttpRequest, token: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, token=token, imported=False)
    try:
        if campaign.recruitment == Campaign.Recruitment.PROLIFIC:
            return _from_prolific(request, campaign)
        if campaign.recruitment == Campaign.Recruitment.INVITATION:
            raise InputError("This study is by invitation. Please use the personal link that you were sent.")
    except InputError as error:
        return Screens(campaign).notice("refused", 403, message=str(error))
    return _from_open_link(request, campaign)


def _from_open_link(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if known := campaign.participants.filter(token=request.COOKIES.get(COOKIE, "")).first():
        return redirect(known.path)
    if request.method != "POST":  # Mail scanners and link previews only GET, so they take no place.
        return _refusal(campaign) or Screens(campaign).draw("welcome", visit=secrets.token_urlsafe())
    # The token follows from the visit, so a double click on Start takes one place, not two.
    visit = request.POST.get("visit") or secrets.token_urlsafe()
    token = salted_hmac(campaign.token, visit, algorithm="sha256").hexdigest()[:32]
    known = campaign.participants.filter(token=token).first()
    response = redirect(known.path) if known else _admit(request, campaign, token=token)
    response.set_cookie(
        COOKIE, token, COOKIE_SECONDS, path=request.path, secure=request.is_secure(), httponly=True, samesite="Lax"
    )
    return response


def _from_prolific(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    from annotation.prolific.visitors import check_visitor

    person, study, session = (request.GET.get(name, "").strip() for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))
    known = campaign.participants.filter(external_id=person).exclude(external_id="").first()
    same_study = Campaign.objects.filter(pk=campaign.pk, prolific__study_id=study)
    if not (known and session and known.session_id == session and same_study.exists()):
        check_visitor(campaign, person, study, session)
    if known is None:
        return _admit(request, campaign, external_id=person, session_id=session)
    if known.session_id != session:  # A Prolific id is no secret, so it alone opens nobody's work.
        raise InputError("You began this study with another link. Please open it again from Prolific.")
    return redirect(known.path)


def _admit(request: HttpRequest, campaign: Campaign, **identity: str) -> HttpResponse:
    if refusal := _refusal(campaign):
        return refusal
    if not limits.allow(f"join {campaign.pk} {limits.client_address(request)}", NEW_RATERS_PER_HOUR, 3600):
        return Screens(campaign).notice("busy", 429)
    participant = journey.join(campaign, **identity)
    return redirect(participant.path) if participant else Screens(campaign).notice("full")


def _refusal(campaign: Campaign) -> HttpResponse | None:
    if campaign.state == Campaign.State.OPEN and journey.has_room(campaign):
        return None
    return Screens(campaign).notice(journey.why_no_work(campaign))
