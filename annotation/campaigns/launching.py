"""Launching a draft, and the one update by which any campaign changes its state."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.tasks.kind import kind_of
from enrich_site.errors import InputError

State = Campaign.State


def launch(campaign: Campaign) -> None:
    """From here on, what raters see cannot change."""
    on_prolific = ProlificStudy.objects.filter(campaign=campaign).exclude(study_id="").exists()
    if campaign.recruitment == Campaign.Recruitment.PROLIFIC and not on_prolific:
        raise InputError("Draft the Prolific study or enter its id first, so that other studies’ links are refused.")
    problem = kind_of(campaign).why_not_ready(campaign)
    if problem and campaign.state == State.DRAFT:
        raise InputError(problem)
    with transaction.atomic():
        change_state(campaign, [State.DRAFT], State.OPEN, launched_at=timezone.now(), sequential=True)
        if not campaign.items_ready:
            campaign.state = State.DRAFT  # The error rolls the row back.
            raise InputError("The items are not ready yet.")
        places = campaign.raters_per_item
        campaign.items.filter(position__lt=campaign.overlap).update(open_places=places + 1)
        campaign.items.filter(position__gte=campaign.overlap).exclude(open_places=places).update(open_places=places)


def change_state(campaign: Campaign, origins: list[State], target: State, **values: datetime | bool | None) -> None:
    """Raises `InputError` unless the stored campaign is in one of the `origins`, so two clicks act once."""
    movable = Campaign.objects.filter(pk=campaign.pk, state__in=origins, imported=False)
    has_moved = movable.update(state=target, **values)
    campaign.refresh_from_db()
    if not has_moved:
        standing = "imported" if campaign.imported else campaign.state
        raise InputError(f"That cannot be done to a campaign that is {standing}.")
