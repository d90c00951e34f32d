"""Creating, changing and copying campaigns. Values are named as in `Campaign`, `Design` and the API."""

from dataclasses import asdict
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F

from annotation.campaigns import freezing
from annotation.campaigns.checks import check_campaign
from annotation.campaigns.design import DESIGN_FIELDS, PAIR_SOURCES, Design
from annotation.campaigns.pairs_file import keep_pairs_file
from annotation.campaigns.queries import campaigns_of, free_slug
from annotation.models.campaigns import Campaign
from annotation.rating.defaults import default_consent, default_settings
from annotation.tasks.questions import parse_questions
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import SILENT, Progress
from enrich_site.versions import Version

CODES = ("completion_code", "screen_out_code", "no_consent_code")
ALWAYS_EDITABLE = ("name", "reward", "currency", "expected_minutes", "lease_minutes", *CODES)
FROZEN_AT_LAUNCH = (
    *("seed", "raters_per_item", "items_per_rater", "recruitment", "show_guess", "primary_comparison"),
    *("guidelines", "questions", "questionnaire", "comprehension", "attention_checks", "practice", "practice_image"),
)


def create_campaign(
    researcher: User,
    name: str,
    kind: str = "rating",
    *,
    progress: Progress | None = None,
    launch_later: bool = False,
    **values: Any,
) -> Campaign:
    """A draft with the default wording. Without `progress`, a large one gets its items from a job.

    With `launch_later`, that job launches it too.
    """
    campaign = Campaign(name=name, kind=kind, design=asdict(Design()), **default_settings(kind))
    consent = values.pop("consent", default_consent())
    _apply(campaign, values)
    _check_screening(campaign, researcher)
    return _save_new(campaign, researcher, consent, progress, launch_later=launch_later)


def copy_campaign(original: Campaign, researcher: User) -> Campaign:
    """A draft with the same items and wording, and with its own link, codes and raters."""
    if original.imported or not original.items_ready:
        raise InputError("Only a campaign whose items were made here, and are ready, can be copied.")
    kept = {"kind", "design", *ALWAYS_EDITABLE, *FROZEN_AT_LAUNCH} - {"name", *CODES}
    name = f"{original.name[:190]} (copy)"
    campaign = Campaign(name=name, **{field: getattr(original, field) for field in kept})
    return _save_new(campaign, researcher, consent_of(original), None, original)


def update_campaign(campaign: Campaign, researcher: User, version: Version | None = None, **values: Any) -> None:
    """After launch, only the consent and what leaves answers comparable can change. A page gives its `version`."""
    consent = values.pop("consent", None)
    changed = _apply(campaign, values)
    frozen = [field for field in changed if field not in ALWAYS_EDITABLE]
    if frozen and campaign.state != Campaign.State.DRAFT:
        raise InputError(f"Launching froze this campaign’s {', '.join(frozen)}. Make a copy to change that.")
    this = Campaign.objects.filter(pk=campaign.pk, revision=campaign.revision, state=campaign.state)
    updates = {field: getattr(campaign, field) for field in changed}
    refreeze = any(field in changed for field in freezing.SHAPING_FIELDS)
    if refreeze:
        _check_screening(campaign, researcher)
        contents = freezing.plan(campaign, SILENT) if freezing.is_quick(campaign) else None
        updates |= {"items_ready": False, "revision": F("revision") + 1}
    with version.held() if version else transaction.atomic():
        if updates and not (this if frozen else Campaign.objects.filter(pk=campaign.pk)).update(**updates):
            raise InputError("Someone launched or changed this campaign meanwhile. Reload it.")
        campaign.refresh_from_db()
        if consent is not None:
            campaign.set_consent(consent)
    if refreeze and contents:
        freezing.store(campaign, contents, SILENT)
    elif refreeze:
        freezing.freeze_later(campaign, researcher)


def consent_of(campaign: Campaign) -> str:
    return campaign.consents.filter(version=campaign.consent_version).values_list("text", flat=True).first() or ""


def _save_new(
    campaign: Campaign,
    researcher: User,
    consent: str,
    progress: Progress | None,
    original: Campaign | None = None,
    launch_later: bool = False,
) -> Campaign:
    now = progress is not None or freezing.is_quick(campaign, original)
    contents = freezing.plan(campaign, progress or SILENT, original) if now else None
    with transaction.atomic():
        campaign.items_ready, campaign.slug = False, free_slug(campaign.name)
        campaign.save()
        campaign.researchers.add(researcher)
        campaign.set_consent(consent)
    if contents:
        freezing.store(campaign, contents, progress or SILENT)
    else:
        freezing.freeze_later(campaign, researcher, original, launch_later)
    return campaign


def _apply(campaign: Campaign, values: dict[str, Any]) -> list[str]:
    """Set and check the values without saving them, and name the fields that changed."""
    chosen = {name: values.pop(name) for name in DESIGN_FIELDS if name in values}
    encoding = values.pop("encoding", "")
    if isinstance(chosen.get("pairs_file"), File):
        chosen["pairs_file"] = keep_pairs_file(chosen["pairs_file"], encoding)
    if any(chosen.get(source) for source in PAIR_SOURCES):
        chosen = {source: getattr(Design(), source) for source in PAIR_SOURCES} | chosen
    if chosen:
        values["design"] = asdict(Design(**campaign.design | chosen))
    changed = [field for field, value in values.items() if getattr(campaign, field) != value]
    for field in changed:
        setattr(campaign, field, values[field])
    if "questions" in changed and "practice" not in changed and _drop_practice_answers(campaign):
        changed.append("practice")
    check_campaign(campaign, redesigned="design" in changed)
    return changed


def _drop_practice_answers(campaign: Campaign) -> bool:
    """Removing a question removes it from the practice, and removing them all removes the practice."""
    asked = {question.key for question in parse_questions(campaign.questions)}
    answers = {key: value for key, value in campaign.practice.get("answers", {}).items() if key in asked}
    before, campaign.practice = campaign.practice, {**campaign.practice, "answers": answers} if answers else {}
    return campaign.practice != before


def _check_screening(campaign: Campaign, researcher: User) -> None:
    slug = campaign.design["screening"]
    if slug and not campaigns_of(researcher).filter(slug=slug, kind=Campaign.Kind.SCREENING).exists():
        raise InputError(f"You have no screening campaign “{slug}”.")
