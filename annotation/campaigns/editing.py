"""Creating, changing and copying campaigns. Values are named as in `Campaign`, `Design` and the API."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F

from annotation.campaigns import jobs
from annotation.campaigns.checks import check_campaign
from annotation.campaigns.pairs_file import keep_pairs_file
from annotation.campaigns.preparing import ITEM_SETTINGS
from annotation.campaigns.queries import free_slug
from annotation.campaigns.states import delete_campaign
from annotation.models.campaigns import Campaign
from annotation.tasks.design import DESIGN_FIELDS, PAIR_SOURCES, Design, no_pair_sources
from annotation.tasks.kind import default_consent, default_settings, kind_of
from annotation.tasks.questions import parse_questions
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import Progress
from enrich_site.versions import Version

CODES = ("completion_code", "screen_out_code", "no_consent_code")
ALWAYS_EDITABLE = ("name", "reward", "currency", "expected_minutes", "lease_minutes", *CODES)
FROZEN_AT_LAUNCH = (
    "seed",
    "protocol",
    "raters_per_item",
    "items_per_rater",
    "recruitment",
    "language",
    "show_guess",
    "primary_comparison",
    "guidelines",
    "questions",
    "questionnaire",
    "comprehension",
    "attention_checks",
    "practice",
    "practice_image",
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
    """A draft with the default wording. Without `progress`, a large one gets its items from a worker.

    With `launch_later`, that worker launches it too.
    """
    campaign = Campaign(name=name, kind=kind, design=asdict(Design()), **default_settings(kind))
    consent = values.pop("consent", default_consent())
    _apply(campaign, values)
    kind_of(campaign).check_access(Design(**campaign.design), researcher)
    with _new_draft(campaign, researcher, consent):
        if progress:
            jobs.prepare_items(progress, campaign=campaign.pk, original=None)
        else:
            jobs.queue_preparation(campaign, researcher, then_launch=launch_later)
    return campaign


def copy_campaign(original: Campaign, researcher: User) -> Campaign:
    """A draft with the same items and wording, and with its own link, codes and raters."""
    if original.imported or not original.items_ready:
        raise InputError("Only a campaign whose items were made here, and are ready, can be copied.")
    campaign = Campaign(name=f"{original.name[:190]} (copy)", kind=original.kind, design=original.design)
    for field in ALWAYS_EDITABLE + FROZEN_AT_LAUNCH:
        if field != "name" and field not in CODES:
            setattr(campaign, field, getattr(original, field))
    with _new_draft(campaign, researcher, consent_of(original)):
        jobs.queue_preparation(campaign, researcher, original)
    return campaign


@contextmanager
def _new_draft(campaign: Campaign, researcher: User, consent: str) -> Iterator[None]:
    """Save a draft without items, for the block to prepare them. If the block fails, no draft is left."""
    with transaction.atomic():
        campaign.items_ready = False
        campaign.slug = free_slug(campaign.name)
        campaign.save()
        campaign.researchers.add(researcher)
        campaign.set_consent(consent)
    try:
        yield
    except BaseException:
        delete_campaign(Campaign.objects.get(pk=campaign.pk))
        raise
    campaign.refresh_from_db()


def update_campaign(campaign: Campaign, researcher: User, version: Version | None = None, **values: Any) -> None:
    """After launch, only the consent and what leaves answers comparable can change. A page gives its `version`."""
    consent = values.pop("consent", None)
    changed = _apply(campaign, values)
    frozen = [field for field in changed if field not in ALWAYS_EDITABLE]
    if frozen and campaign.state != Campaign.State.DRAFT:
        raise InputError(f"Launching froze this campaign’s {', '.join(frozen)}. Make a copy to change that.")

    updates = {field: getattr(campaign, field) for field in changed}
    needs_new_items = any(field in changed for field in ITEM_SETTINGS)
    if needs_new_items:
        kind_of(campaign).check_access(Design(**campaign.design), researcher)
        updates["items_ready"] = False
        updates["revision"] = F("revision") + 1

    stored = Campaign.objects.filter(pk=campaign.pk)
    if frozen:
        stored = stored.filter(revision=campaign.revision, state=campaign.state)
    with version.held() if version else transaction.atomic():
        before = Campaign.objects.filter(pk=campaign.pk).values("items_ready", *changed).first()
        if before is None or (updates and not stored.update(**updates)):
            raise InputError("Someone launched or changed this campaign meanwhile. Reload it.")
        campaign.refresh_from_db()
        if consent is not None and not needs_new_items:
            campaign.set_consent(consent)

    if needs_new_items:
        _prepare_again(campaign, researcher, before)
        if consent is not None:  # Only now, because a version of the consent cannot be undone.
            campaign.set_consent(consent)


def _prepare_again(campaign: Campaign, researcher: User, before: dict[str, Any]) -> None:
    """Replace the items of a changed draft. If its design is refused, its fields get the values `before` back."""
    try:
        jobs.queue_preparation(campaign, researcher)
    except InputError:
        # Removing the old items raises the revision, so at this one they are still whole.
        is_undone = Campaign.objects.filter(pk=campaign.pk, revision=campaign.revision).update(**before)
        if is_undone and not before["items_ready"]:
            with suppress(InputError):  # The change has stopped the job that was preparing them.
                jobs.queue_preparation(Campaign.objects.get(pk=campaign.pk), researcher)
        raise
    campaign.refresh_from_db()


def consent_of(campaign: Campaign) -> str:
    """The text of the consent form in force; empty if none is asked."""
    consent = campaign.consents.filter(version=campaign.consent_version).first()
    return consent.text if consent else ""


def _apply(campaign: Campaign, values: dict[str, Any]) -> list[str]:
    """Set and check the values without saving them, and name the fields that changed."""
    design_values = _take_design_values(values)
    if design_values:
        design = Design(**(campaign.design | design_values))
        if design != Design(**campaign.design):  # A stored design may lack newer fields, which is no change.
            values["design"] = asdict(design)

    changed = [field for field, value in values.items() if getattr(campaign, field) != value]
    for field in changed:
        setattr(campaign, field, values[field])
    if "questions" in changed and "practice" not in changed:
        practice = _practice_of_remaining_questions(campaign)
        if practice != campaign.practice:
            campaign.practice = practice
            changed.append("practice")
    if "protocol" in changed:
        changed += kind_of(campaign).follow_protocol(campaign, keep=values)
    check_campaign(campaign, redesigned="design" in changed)
    return changed


def _take_design_values(values: dict[str, Any]) -> dict[str, Any]:
    """Move the fields of `Design` out of `values`. An uploaded file is stored, and a new source replaces the old."""
    taken = {}
    for name in DESIGN_FIELDS:
        if name in values:
            taken[name] = values.pop(name)
    encoding = values.pop("encoding", "")
    if isinstance(taken.get("pairs_file"), File):
        taken["pairs_file"] = keep_pairs_file(taken["pairs_file"], encoding)
    if any(taken.get(source) for source in PAIR_SOURCES):
        return no_pair_sources() | taken
    return taken


def _practice_of_remaining_questions(campaign: Campaign) -> dict[str, Any]:
    """Removing a question removes it from the practice, and removing them all removes the practice."""
    asked = {question.key for question in parse_questions(campaign.questions)}
    answers = {key: value for key, value in campaign.practice.get("answers", {}).items() if key in asked}
    if not answers:
        return {}
    return campaign.practice | {"answers": answers}
