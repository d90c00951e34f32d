"""Who works on what. An item's `open_places` and its tasks' `holds_place` change only here.

Each step is one short transaction that locks tasks before items, so none can deadlock.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.models.participants import Participant, Task
from annotation.rating.prepared import Prepared, insert, update_if


def lease_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.lease_minutes)


def claim(participant: Participant) -> Task | None:
    """Lease a place on the next item that this person has not had, if there is one."""
    release_expired()
    while item := _next_item(participant):
        try:
            with transaction.atomic():
                # Conditional, because someone else may have taken a place meanwhile.
                if update_if(item, {"open_places": item.open_places}, open_places=item.open_places - 1):
                    return _lease(participant, item)
        except IntegrityError:  # Their other tab was quicker.
            return participant.tasks.filter(finished=False).first()
    return None


def _next_item(participant: Participant) -> Item | None:
    """Look ahead of their last item first, so the search does not grow with the work done."""
    for item in _first_open_item(participant.campaign_id, participant.next_position):
        return item
    return _open_items(participant.campaign_id).exclude(tasks__participant=participant).first()


def _open_items(campaign: int) -> QuerySet[Item]:
    return Item.objects.filter(campaign=campaign, open_places__gt=0).select_related("passage").order_by("position")


@Prepared
def _first_open_item(campaign: int, position: int) -> QuerySet[Item]:
    return _open_items(campaign).filter(position__gte=position)[:1]


@Prepared
def _seats(item: int) -> QuerySet[Task, tuple[int, bool]]:
    return Task.objects.filter(item=item).values_list("seat", "holds_place")


@Prepared
def _first_expiry() -> QuerySet[Task, tuple[Any]]:
    return Task.objects.filter(expires_at__isnull=False).order_by("expires_at").values_list("expires_at")[:1]


def _lease(participant: Participant, item: Item) -> Task:
    campaign, now = participant.campaign, timezone.now()
    earlier = _seats(item.pk)
    free = [seat for seat in range(campaign.raters_per_item) if (seat, True) not in earlier]
    task = Task(
        participant=participant,
        item=item,
        # An unused seat first, so that whoever left the other may still come back to it.
        seat=min(free, key=lambda seat: (seat, False) in earlier),
        leased_at=now,
        expires_at=lease_end(campaign),
        shown_at=now if participant.step == Participant.Step.TASKS else None,
    )
    insert(task)
    return task


def renew(task: Task) -> None:
    """Extend a lease. One that ran out gets its seat back if that is free, or becomes surplus."""
    campaign, running = task.participant.campaign, {"finished": False, "holds_place": True}
    if update_if(task, running, expires_at=lease_end(campaign)):
        return
    this = Task.objects.filter(pk=task.pk, finished=False)
    with transaction.atomic():
        if campaign.state == Campaign.State.CLOSED:
            this.update(surplus=True)
        else:
            retake(this)
            update_if(task, running, expires_at=lease_end(campaign))


def release_expired() -> None:
    """Return abandoned work to the pool. Call it before counting open places."""
    now = timezone.now()
    if any(expiry < now for (expiry,) in _first_expiry()):
        _release_each(Task.objects.filter(expires_at__lt=now))


def end_leases(campaign: Campaign) -> None:
    """For closing a campaign: unfinished tasks stop counting, and late pages are surplus."""
    _release_each(Task.objects.filter(expires_at__isnull=False, participant__campaign=campaign))


def _release_each(tasks: QuerySet[Task]) -> None:
    for pk in list(tasks.values_list("pk", flat=True)):
        release(tasks.filter(pk=pk))


@transaction.atomic
def release(tasks: QuerySet[Task]) -> None:
    """Reopen the places that these tasks of one person hold."""
    held = tasks.filter(holds_place=True)
    if not _lock(held):
        return
    Item.objects.filter(pk__in=held.values("item")).update(open_places=F("open_places") + 1)
    _mark_changed(held)
    held.filter(shown_at=None, finished=False).delete()  # Only reserved, so there is nothing to keep.
    held.update(holds_place=False, expires_at=None)


def give_up(task: Task) -> bool:
    """Forget a task on which no page was submitted, and reopen its place. False if it was finished meanwhile."""
    unfinished = Task.objects.filter(pk=task.pk, finished=False)
    release(unfinished)
    return bool(unfinished.delete()[0])


@transaction.atomic
def retake(tasks: QuerySet[Task]) -> None:
    """Give these tasks of one person their seats back. Those whose seat is taken are surplus."""
    lost = tasks.filter(holds_place=False, participant__excluded=False)
    if not _lock(lost):
        return
    holder = Task.objects.filter(item=OuterRef("item"), seat=OuterRef("seat"), holds_place=True)
    free = lost.filter(~Exists(holder))
    # Imported items have no open places to begin with.
    Item.objects.filter(pk__in=free.values("item"), open_places__gt=0).update(open_places=F("open_places") - 1)
    _mark_changed(free)
    free.update(holds_place=True, surplus=False)
    lost.update(surplus=True)


def _lock(tasks: QuerySet[Task]) -> bool:
    """Lock the tasks, then their items. False if there are none."""
    if not list(tasks.select_for_update(of=["self"], no_key=True).values_list("pk")):
        return False
    items = Item.objects.filter(pk__in=tasks.values("item")).order_by("pk")
    return bool(list(items.select_for_update(no_key=True).values_list("pk")))


def _mark_changed(tasks: QuerySet[Task]) -> None:
    with_pages = tasks.filter(pages__isnull=False).values("participant__campaign")
    Campaign.objects.filter(pk__in=with_pages).update(revision=F("revision") + 1)
