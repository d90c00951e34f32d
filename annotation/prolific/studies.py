"""Tying a campaign to a Prolific study."""

import re
from math import ceil, sqrt

from django.conf import settings

from annotation.campaigns.dashboard import dashboard
from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.prolific.links import ID, study_url
from enrich_site.errors import InputError

# Participants read these, so they must not be the campaign's name, which may give the systems away.
LISTINGS = {
    "rating": ("Rate pictures for a textbook", "Read part of a textbook and judge how well pictures fit it."),
    "screening": (
        "Match pictures with paragraphs",
        "Decide quickly whether a paragraph mentions what a picture shows.",
    ),
    "highlighting": ("Mark the words that describe a picture", "Highlight the words that describe what you can see."),
}


def study_of(campaign: Campaign) -> ProlificStudy:
    if campaign.recruitment != Campaign.Recruitment.PROLIFIC:
        raise InputError("This campaign does not recruit on Prolific.")
    return ProlificStudy.objects.filter(campaign=campaign).first() or ProlificStudy(campaign=campaign)


def connect(campaign: Campaign, study_id: str | None = None, api_token: str | None = None) -> ProlificStudy:
    """None leaves a value as it is. The study may be given by its id or by its address on Prolific."""
    study = study_of(campaign)
    if study_id is not None and (found := _read_study_id(study_id)) != study.study_id:
        if campaign.participants.exclude(session_id="").exists():
            raise InputError("People have come from the present study. Copy the campaign for another one.")
        study.study_id = found
    if api_token:
        from annotation.prolific.client import Prolific

        Prolific(api_token, tries=2).check_token()
    if api_token is not None:
        study.api_token = api_token
    study.save()
    return study


def _read_study_id(text: str) -> str:
    if found := re.fullmatch(f"({ID}|)", text.strip()) or re.search(f"/studies/({ID})", text):
        return found[1]
    raise InputError("Give the study’s id, or its address on Prolific, which holds /studies/ and the id.")


def draft_study(campaign: Campaign, name: str = "", description: str = "") -> ProlificStudy:
    """Create the study on Prolific, unpublished, with this campaign's link, places, reward and codes."""
    from annotation.prolific.client import Prolific

    study = study_of(campaign)
    needs = {
        "This campaign already has a study.": not study.study_id,
        "Drafting a study needs an API token.": study.api_token,
        "Set the reward first.": campaign.reward,
        "The items are not ready yet.": campaign.items_ready,
        "Raters cannot reach this server: set ENRICH_PUBLIC_URL to its public address.": settings.PUBLIC_URL,
    }
    if unmet := [message for message, met in needs.items() if not met]:
        raise InputError(unmet[0])
    figures, listing = dashboard(campaign), LISTINGS[campaign.kind]
    minutes = campaign.expected_minutes or ceil(figures.minutes_per_person)

    def returned(code: str, code_type: str, reason: str) -> dict[str, object]:
        return {
            "code": code,
            "code_type": code_type,
            "actions": [{"action": "REQUEST_RETURN", "return_reason": reason}],
        }

    study.study_id = Prolific(study.api_token, tries=3).draft_study(
        {
            "name": name or listing[0],
            "description": description or listing[1],
            "external_study_url": study_url(settings.PUBLIC_URL + campaign.entry_path),
            "prolific_id_option": "url_parameters",
            "total_available_places": figures.people_needed,
            "estimated_completion_time": minutes,
            "maximum_allowed_time": ceil(2 + 2 * minutes + 2 * sqrt(minutes)) + 10,
            "reward": int(campaign.reward * 100),
            "completion_codes": [
                {
                    "code": campaign.completion_code,
                    "code_type": "COMPLETED",
                    "actions": [{"action": "MANUALLY_REVIEW"}],
                },
                returned(campaign.screen_out_code, "SCREENED_OUT", "The comprehension check was not passed."),
                returned(campaign.no_consent_code, "NO_CONSENT", "Consent was not given."),
            ],
        }
    )
    study.save()
    return study
