"""The page on which a researcher rewords what raters read."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.campaigns.editing import update_campaign
from annotation.campaigns.own_wording import parts_shown_as_written
from annotation.campaigns.queries import campaign_or_404
from annotation.campaigns.wording_forms import ConsentForm, GuidelinesForm, LanguageForm, PracticeForm, QuestionsFormSet
from annotation.models.campaigns import Campaign
from annotation.tasks.kind import kind_of
from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.versions import StaleError, Version


class WordingPart(NamedTuple):
    title: str
    form: Any  # called with the posted data, the campaign and the part's name
    purpose: str


def _practice_form(data: Any, campaign: Campaign, part: str) -> PracticeForm:
    return kind_of(campaign).practice_form(data, campaign, part)


PARTS = {  # in the order in which raters meet them
    "language": WordingPart(
        "Language", LanguageForm, "Of buttons, messages and the standard wording. The text itself is never translated."
    ),
    "consent": WordingPart(
        "Consent", ConsentForm, "Changed wording is a new version, and everyone still working is asked again."
    ),
    "questionnaire": WordingPart(
        "Questionnaire", QuestionsFormSet, "Asked once, before the work: teaching experience, say."
    ),
    "guidelines": WordingPart("Guidelines", GuidelinesForm, "Read before the practice item."),
    "practice": WordingPart("Practice", _practice_form, "One item with feedback. Its answers are not stored."),
    "comprehension": WordingPart(
        "Comprehension check", QuestionsFormSet, "Two tries; whoever fails both leaves with the screen-out code."
    ),
    "questions": WordingPart("Questions", QuestionsFormSet, "Asked in every task."),
    "attention_checks": WordingPart(
        "Attention checks", QuestionsFormSet, "Spread over a person’s pages. A failure is flagged, and stops nobody."
    ),
}


def wording(request: HttpRequest, slug: str, part: str = "questions") -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    if part not in PARTS or campaign.imported:
        raise Http404
    form = PARTS[part].form(request.POST or None, campaign, part)
    version = Version(request, campaign, lambda stored: _shown(stored, part))
    problem = ""
    try:
        version.check()
        if form.is_valid():
            update_campaign(campaign, user_of(request), version, **form.values())
            messages.success(request, "Saved.")
            return redirect("campaigns:wording", slug, part)
    except StaleError:
        campaign.refresh_from_db()
    except InputError as error:
        problem = str(error)
        campaign.refresh_from_db()
    context = {
        "campaign": campaign,
        "form": form,
        "problem": problem,
        "version": version,
        "parts": PARTS,
        "as_written": parts_shown_as_written(campaign),
        "standard_guidelines": kind_of(campaign).standard_guidelines(campaign).strip(),
        "name": part,
        "part": PARTS[part],
        "frozen": part != "consent" and campaign.state != Campaign.State.DRAFT,
    }
    return render(request, "annotation/campaigns/wording.html", context, status=version.status)


def _shown(campaign: Campaign, part: str) -> object:
    if part == "consent":
        return campaign.consent_version
    if part == "practice":
        return [campaign.practice, campaign.practice_image_id, campaign.questions]
    return getattr(campaign, part)
