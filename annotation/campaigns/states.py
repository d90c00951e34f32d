"""A campaign's life: launching, pausing, closing and deleting it."""

from django.db import transaction
from django.utils import timezone

from annotation.campaigns.item_storage import remove_items
from annotation.campaigns.jobs import queue_publishing
from annotation.campaigns.launching import change_state, launch
from annotation.campaigns.publishing import truth_key
from annotation.models.answers import Ruling
from annotation.models.campaigns import Campaign
from annotation.rating.allocation import end_leases
from annotation.rating.locking import locked
from enrich_site.errors import InputError
from retrieval.models.alignment import GroundTruth
from retrieval.models.refits import RatingSet

State = Campaign.State


def pause(campaign: Campaign) -> None:
    change_state(campaign, [State.OPEN], State.PAUSED)


def resume(campaign: Campaign) -> None:
    """Also reopens a closed campaign, for places that were freed afterwards.

    One that had stopped itself runs on to its planned end.
    """
    was_closed = campaign.state == State.CLOSED
    with locked(campaign):
        change_state(campaign, [State.PAUSED, State.CLOSED], State.OPEN, closed_at=None)
        if campaign.settled_at:
            campaign.settled_at = None
            campaign.design["stop_when_settled"] = False
            campaign.save(update_fields=["settled_at", "design"])
    if was_closed:
        queue_publishing(campaign)


def close(campaign: Campaign) -> None:
    with locked(campaign):
        change_state(campaign, [State.OPEN, State.PAUSED], State.CLOSED, closed_at=timezone.now())
        end_leases(campaign)
    queue_publishing(campaign)


TRANSITIONS = {"launch": launch, "pause": pause, "resume": resume, "close": close}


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
        RatingSet.objects.filter(key=truth_key(campaign)).delete()
    if not campaign.imported:
        remove_items(campaign)
    campaign.delete()
