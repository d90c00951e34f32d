"""Draft, open, paused, closed."""

from django.db import transaction
from django.utils import timezone

from annotation.campaigns import freezing
from annotation.campaigns.publishing import publish, truth_key
from annotation.models.answers import Ruling
from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.rating.allocation import end_leases
from annotation.rating.locking import locked
from enrich_site.errors import InputError
from retrieval.models.alignment import GroundTruth

State = Campaign.State


def launch(campaign: Campaign) -> None:
    """From here on, what raters see cannot change."""
    on_prolific = ProlificStudy.objects.filter(campaign=campaign).exclude(study_id="").exists()
    if campaign.recruitment == Campaign.Recruitment.PROLIFIC and not on_prolific:
        raise InputError("Draft the Prolific study or enter its id first, so that other studies’ links are refused.")
    with transaction.atomic():
        _move(campaign, [State.DRAFT], State.OPEN, launched_at=timezone.now())
        if not campaign.items_ready:
            campaign.state = State.DRAFT
            raise InputError("The items are not ready yet.")
        places = campaign.raters_per_item
        campaign.items.exclude(open_places=places).update(open_places=places)


def pause(campaign: Campaign) -> None:
    _move(campaign, [State.OPEN], State.PAUSED)


def resume(campaign: Campaign) -> None:
    """Also reopens a closed campaign, for places that were freed afterwards."""
    was_closed = campaign.state == State.CLOSED
    _move(campaign, [State.PAUSED, State.CLOSED], State.OPEN, closed_at=None)
    if was_closed:
        publish(campaign)


def close(campaign: Campaign) -> None:
    with locked(campaign):
        _move(campaign, [State.OPEN, State.PAUSED], State.CLOSED, closed_at=timezone.now())
        end_leases(campaign)
    publish(campaign)


TRANSITIONS = {"launch": launch, "pause": pause, "resume": resume, "close": close}


def _move(campaign: Campaign, origins: list[State], target: State, **times: object) -> None:
    moved = Campaign.objects.filter(pk=campaign.pk, state__in=origins, imported=False).update(state=target, **times)
    campaign.refresh_from_db()
    if not moved:
        raise InputError(
            f"That cannot be done to a campaign that is {'imported' if campaign.imported else campaign.state}."
        )


def can_delete(campaign: Campaign) -> bool:
    """Never work that people did here. Imported ratings can be imported again."""
    return campaign.imported or not campaign.participants.filter(started_at__isnull=False).exists()


def delete_campaign(campaign: Campaign) -> None:
    with transaction.atomic():
        # As an unready draft it admits nobody, so its items can go in short transactions.
        Campaign.objects.filter(pk=campaign.pk, imported=False).update(state=State.DRAFT, items_ready=False)
        if not can_delete(campaign):
            raise InputError("People have taken part in this campaign, so it stays. Close it instead.")
        Ruling.objects.filter(item__campaign=campaign).delete()
        GroundTruth.objects.filter(key=truth_key(campaign)).delete()
    if not campaign.imported:
        freezing.clear(campaign)
    campaign.delete()
