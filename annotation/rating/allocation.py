"""Who works on what. An item's `open_places` and its tasks' `holds_place` change only here.

The caller holds the campaign's lock (see `locking`), except for `release_expired` and `has_room`.
"""

from datetime import datetime, timedelta
from functools import lru_cache

from django.db.models import Exists, F, Max, OuterRef, QuerySet
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.models.participants import Participant, Task
from annotation.rating.locking import locked

# After this long without a step or a first answer, a newcomer's place goes to whoever finds no other.
IDLE_MINUTES = 8


def lease_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.lease_minutes)


def item_count(campaign: Campaign) -> int:
    if campaign.state == Campaign.State.DRAFT:
        return campaign.items.count()
    return _frozen_item_count(campaign.pk, campaign.token)


@lru_cache(maxsize=256)
def _frozen_item_count(campaign_id: int, token: str) -> int:
    """The token tells a campaign from a deleted one that had the same id."""
    last = Item.objects.filter(campaign=campaign_id).aggregate(last=Max("position", default=-1))["last"]
    return int(last) + 1


def items_each(campaign: Campaign) -> int:
    """The most items that one rater does."""
    items = item_count(campaign)
    return min(campaign.items_per_rater or items, items)


def has_room(campaign: Campaign) -> bool:
    """Whether a newcomer would get a place."""
    release_expired()
    return _open_items(campaign).exists() or _idle_tasks(campaign).exists()


def claim(participant: Participant) -> Task | None:
    """Lease a place on the next item that this person has not had, if there is one."""
    campaign = participant.campaign
    # Abandoned places mostly lie behind someone who is at work, so they look for them only if they find no other.
    if participant.pages_done == 0:
        _release_expired_places(campaign)
    if _needs_own_places(participant):
        _give_own_places(participant)
    if participant.has_own_places:
        return _lease_extra_place(participant)

    item = _next_item(participant, _open_items(campaign))
    if item is None:
        _release_expired_places(campaign)
        _release_idle_place_for(participant)
        item = _next_item(participant, _open_items(campaign))
    if item is None:
        return None
    if participant.idle_after is None:
        note_progress(participant)
    return _lease_open_place(participant, item)


def note_progress(participant: Participant) -> None:
    """A newcomer has taken a step. Reloading is none, so it keeps no place."""
    participant.idle_after = timezone.now() + timedelta(minutes=IDLE_MINUTES)
    participant.save(update_fields=["idle_after"])


def renew(task: Task) -> None:
    """Extend the lease of a task that was worked on. One that ran out gets a place back, or becomes surplus.

    The caller saves `expires_at`, with its other changes to the task.
    """
    if not task.holds_place:
        regain(task)
    if task.holds_place:
        task.expires_at = lease_end(task.participant.campaign)


def regain(task: Task) -> None:
    """Give an unfinished task that lost its place a new lease, if its seat is still free."""
    participant = task.participant
    campaign = participant.campaign
    this_task = Task.objects.filter(pk=task.pk)
    if participant.excluded:
        return
    if campaign.state == Campaign.State.CLOSED:
        this_task.update(surplus=True)
    else:
        if participant.is_invited:
            this_task.filter(Exists(_holder_of_seat())).update(extra=True)
        retake(this_task)
        this_task.filter(holds_place=True).update(expires_at=lease_end(campaign))
    task.refresh_from_db(fields=["holds_place", "surplus", "extra", "expires_at"])


def release_expired() -> None:
    """Return abandoned work to the pool. Call it before counting places or answers."""
    for campaign in Campaign.objects.filter(pk__in=_campaigns_with_expired_leases()):
        with locked(campaign):
            release(_expired_tasks(campaign))


def end_leases(campaign: Campaign) -> None:
    """For closing a campaign: unfinished tasks stop counting, and late pages are surplus."""
    release(Task.objects.filter(participant__campaign=campaign, finished=False))


def release(tasks: QuerySet[Task]) -> None:
    """Reopen the places that these tasks hold."""
    held = tasks.filter(holds_place=True)
    seated = held.filter(extra=False)
    # One person has an item once, so each update frees one place on each of its items.
    for participant_id in set(seated.values_list("participant", flat=True)):
        their_items = seated.filter(participant=participant_id).values("item")
        Item.objects.filter(pk__in=their_items).update(open_places=F("open_places") + 1)
    _mark_changed(held)
    held.filter(shown_at=None, finished=False).delete()  # Only reserved, so there is nothing to keep.
    held.update(holds_place=False, expires_at=None)


def give_up(task: Task) -> None:
    """Forget a task on which no page was submitted, and reopen its place."""
    this_task = Task.objects.filter(pk=task.pk)
    release(this_task)
    this_task.delete()


def retake(tasks: QuerySet[Task]) -> None:
    """Give these tasks of one person their places back. Those whose seat is taken are surplus."""
    lost = tasks.filter(holds_place=False)
    _mark_changed(lost)
    lost.filter(extra=True).update(holds_place=True, surplus=False)

    free = lost.filter(~Exists(_holder_of_seat()))
    # Imported items have no open places to begin with.
    Item.objects.filter(pk__in=free.values("item"), open_places__gt=0).update(open_places=F("open_places") - 1)
    free.update(holds_place=True, surplus=False)
    lost.update(surplus=True)


def _holder_of_seat() -> QuerySet[Task]:
    return Task.objects.filter(item=OuterRef("item"), seat=OuterRef("seat"), holds_place=True, extra=False)


def _open_items(campaign: Campaign) -> QuerySet[Item]:
    return Item.objects.filter(campaign=campaign, open_places__gt=0)


def _next_item(participant: Participant, items: QuerySet[Item]) -> Item | None:
    """Look ahead of their last item first, so the search does not grow with the work done."""
    in_order = items.select_related("passage").order_by("position")
    ahead = in_order.filter(position__gte=participant.next_position).first()
    return ahead or in_order.exclude(tasks__participant=participant).first()


def _lease_open_place(participant: Participant, item: Item) -> Task:
    earlier_tasks = Task.objects.filter(item=item).values_list("seat", "holds_place", "extra")
    used_seats = set()
    held_seats = set()
    for seat, holds_place, extra in earlier_tasks:
        used_seats.add(seat)
        if holds_place and not extra:
            held_seats.add(seat)
    free_seats = set(range(participant.campaign.places_on(item.position))) - held_seats
    # An unused seat first, so that whoever left the other may still come back to it.
    seat = min(free_seats - used_seats or free_seats)

    item.open_places -= 1
    item.save(update_fields=["open_places"])
    return _lease(participant, item, seat, extra=False)


def _needs_own_places(participant: Participant) -> bool:
    """An invited person takes no place from a crowd, and is not turned away when other invited people were quicker."""
    if not participant.is_invited or participant.has_own_places or participant.pages_done:
        return False
    campaign = participant.campaign
    return campaign.recruitment != Campaign.Recruitment.INVITATION or not _open_items(campaign).exists()


def _give_own_places(participant: Participant) -> None:
    """Each such person starts where the one before will stop, which spreads them over the items."""
    campaign = participant.campaign
    earlier_people = campaign.participants.filter(has_own_places=True).count()
    participant.has_own_places = True
    participant.next_position = earlier_people * items_each(campaign) % max(item_count(campaign), 1)
    participant.save(update_fields=["has_own_places", "next_position"])


def _lease_extra_place(participant: Participant) -> Task | None:
    campaign = participant.campaign
    if participant.tasks_done >= item_count(campaign):
        return None
    item = _next_item(participant, campaign.items.all())
    if item is None:
        return None
    seat = campaign.places_on(item.position) + item.tasks.filter(extra=True, holds_place=True).count()
    return _lease(participant, item, seat, extra=True)


def _lease(participant: Participant, item: Item, seat: int, *, extra: bool) -> Task:
    now = timezone.now()
    return Task.objects.create(
        participant=participant,
        item=item,
        seat=seat,
        extra=extra,
        leased_at=now,
        expires_at=lease_end(participant.campaign),
        shown_at=now if participant.is_at_tasks else None,
    )


def _idle_tasks(campaign: Campaign) -> QuerySet[Task]:
    """Places of newcomers who have answered nothing, and have taken no step for `IDLE_MINUTES`."""
    return Task.objects.filter(
        participant__campaign=campaign,
        participant__pages_done=0,
        participant__idle_after__lt=timezone.now(),
        finished=False,
        holds_place=True,
        extra=False,
        draft_sequence=0,
    )


def _release_idle_place_for(participant: Participant) -> None:
    """Only for a newcomer who is not idle too: idle people could otherwise hand a place round for ever."""
    is_idle = participant.idle_after is not None and participant.idle_after < timezone.now()
    if participant.pages_done or is_idle:
        return
    longest_idle = _idle_tasks(participant.campaign).order_by("participant__idle_after").first()
    if longest_idle is None:
        return
    release(Task.objects.filter(pk=longest_idle.pk))


def _release_expired_places(campaign: Campaign) -> None:
    if campaign.pk in _campaigns_with_expired_leases():
        release(_expired_tasks(campaign))


def _campaigns_with_expired_leases() -> set[int]:
    expired = Task.objects.filter(expires_at__lt=timezone.now())
    return set(expired.values_list("participant__campaign", flat=True))


def _expired_tasks(campaign: Campaign) -> QuerySet[Task]:
    return Task.objects.filter(participant__campaign=campaign, finished=False, expires_at__lt=timezone.now())


def _mark_changed(tasks: QuerySet[Task]) -> None:
    with_pages = tasks.filter(pages__isnull=False).values("participant__campaign")
    Campaign.objects.filter(pk__in=with_pages).update(revision=F("revision") + 1)
