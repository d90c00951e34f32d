"""Tying a campaign to a Prolific study."""

import re
from math import ceil, sqrt

from django.conf import settings

from annotation.campaigns.dashboard import dashboard
from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.prolific.client import Project, Prolific, Unavailable
from annotation.prolific.links import ID, study_url
from annotation.tasks.kind import kind_of
from enrich_site import limits
from enrich_site.errors import InputError

LONGEST_DRAFT_SECONDS = 600


def study_of(campaign: Campaign) -> ProlificStudy:
    if campaign.recruitment != Campaign.Recruitment.PROLIFIC:
        raise InputError("This campaign does not recruit on Prolific.")
    return ProlificStudy.objects.filter(campaign=campaign).first() or ProlificStudy(campaign=campaign)


def connect(campaign: Campaign, study_id: str | None = None, api_token: str | None = None) -> ProlificStudy:
    """None leaves a value as it is. The study may be given by its id or by its address on Prolific."""
    check_token(api_token or "")
    return store(campaign, study_id, api_token)


def check_token(api_token: str) -> None:
    """Raise `InputError` if Prolific refuses it. The empty token, which forgets the stored one, passes."""
    if api_token:
        Prolific(api_token, tries=2).check_token()


def store(campaign: Campaign, study_id: str | None = None, api_token: str | None = None) -> ProlificStudy:
    """The part of `connect` that never waits for Prolific. It writes only what is given."""
    study = study_of(campaign)
    changes = {}
    if study_id is not None:
        changes["study_id"] = _read_study_id(study_id)
        if changes["study_id"] != study.study_id and campaign.participants.exclude(session_id="").exists():
            raise InputError("People have come from the present study. Copy the campaign for another one.")
    if api_token is not None:
        changes["api_token"] = api_token
    study, _ = ProlificStudy.objects.update_or_create(campaign=campaign, defaults=changes)
    return study


def _read_study_id(text: str) -> str:
    """The id in what a researcher typed, which is an id, an address on Prolific or nothing."""
    text = text.strip()
    if not text or re.fullmatch(ID, text):
        return text
    in_address = re.search(f"/studies/({ID})", text)
    if in_address:
        return in_address[1]
    raise InputError("Give the study’s id, or its address on Prolific, which holds /studies/ and the id.")


def projects_of(campaign: Campaign) -> list[Project]:
    """Where the campaign's token can draft a study. A project's workspace sets the currency, and pays."""
    study = study_of(campaign)
    if not study.api_token:
        raise InputError("Drafting a study needs an API token.")
    return Prolific(study.api_token, tries=1, timeout=10).projects()


def draft_study(campaign: Campaign, name: str = "", description: str = "", project: str = "") -> ProlificStudy:
    """Create the study on Prolific, unpublished, with this campaign's link, places, reward and codes.

    `project` is an id, which an account with a single project may leave out.
    """
    # No transaction may wait for Prolific, so this is what keeps two tabs from making two studies.
    lock = f"draft on Prolific {campaign.token}"
    if not limits.allow(lock, 1, LONGEST_DRAFT_SECONDS):
        raise InputError("The study is being drafted already. Reload the page in a moment.")
    try:
        return _draft(campaign, name, description, project)
    finally:
        limits.forgive(lock)


def _draft(campaign: Campaign, name: str, description: str, project: str) -> ProlificStudy:
    study = study_of(campaign)
    _check_ready(study)
    draft = _describe(campaign, name, description)
    draft["project"] = project or _only_project(campaign)
    try:
        study_id = Prolific(study.api_token, tries=3).draft_study(draft)
    except Unavailable as error:
        raise InputError(f"{error} Look on Prolific first: if the draft is there, save its id here.") from None
    return store(campaign, study_id=study_id)


def _check_ready(study: ProlificStudy) -> None:
    if study.study_id:
        raise InputError("This campaign already has a study.")
    if not study.api_token:
        raise InputError("Drafting a study needs an API token.")
    if not study.campaign.reward:
        raise InputError("Set the reward first.")
    if not study.campaign.items_ready:
        raise InputError("The items are not ready yet.")
    if not settings.PUBLIC_URL:
        raise InputError("Raters cannot reach this server: set ENRICH_PUBLIC_URL to its public address.")


def _only_project(campaign: Campaign) -> str:
    projects = projects_of(campaign)
    if not projects:
        raise InputError("Your Prolific account has no project. Make one there first.")
    if len(projects) > 1:
        choices = ", ".join(f"{project.id} ({project.workspace}: {project.title})" for project in projects)
        raise InputError(f"Choose the project that the study goes in: {choices}.")
    return projects[0].id


def _describe(campaign: Campaign, name: str, description: str) -> dict[str, object]:
    """The study in the fields of Prolific's API."""
    figures = dashboard(campaign)
    kind = kind_of(campaign)
    minutes = campaign.expected_minutes or ceil(figures.minutes_per_person)
    shortest_allowed_limit = ceil(2 + 2 * minutes + 2 * sqrt(minutes))  # Prolific refuses a shorter time limit.
    return {
        # Participants read these, so they must not be the campaign's name, which may give the systems away.
        "name": name or kind.prolific_name,
        "description": description or kind.prolific_description,
        "external_study_url": study_url(settings.PUBLIC_URL + campaign.entry_path),
        "prolific_id_option": "url_parameters",
        "total_available_places": figures.people_needed,
        "estimated_completion_time": minutes,
        "maximum_allowed_time": shortest_allowed_limit + 10,
        "reward": int(campaign.reward * 100),
        "completion_codes": [
            {"code": campaign.completion_code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]},
            _return_code(campaign.screen_out_code, "SCREENED_OUT", "The comprehension check was not passed."),
            _return_code(campaign.no_consent_code, "NO_CONSENT", "Consent was not given."),
        ],
    }


def _return_code(code: str, code_type: str, reason: str) -> dict[str, object]:
    return {"code": code, "code_type": code_type, "actions": [{"action": "REQUEST_RETURN", "return_reason": reason}]}
