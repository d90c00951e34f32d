"""Rate limits of outside services, kept in the database so that they hold across threads, processes and machines.

Windows slide, as the services' own do: a request holds a place under each of its limits for a while.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.db.models import Max

from retrieval.models.web import Turn

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Limit:
    """At most `places` requests in any `seconds`. With no seconds, at most that many at once."""

    name: str
    places: int
    seconds: float = 0


def seconds_to_wait(limits: Sequence[Limit]) -> float:
    """How long it is at least until every limit has a free place. 0 if they have one now."""
    now = time.time()
    wait = 0.0
    for limit in limits:
        ends = []
        for place, until in Turn.objects.filter(limit=limit.name, until__gt=now).values_list("place", "until"):
            if place is None:
                wait = max(wait, until - now)
            else:
                ends.append(until)
        if len(ends) >= limit.places:
            # A request that is under way may end at any moment.
            wait = max(wait, min(ends) - now if limit.seconds else POLL_SECONDS)
    return wait


def take_turn(limits: Sequence[Limit], lease_seconds: float) -> list[Turn] | None:
    """Take a place under every limit, or under none: None means that another request was quicker.

    Returns what `end_turn` has to give back. If the process dies first, that is free after `lease_seconds`.
    """
    try:
        with transaction.atomic():
            if seconds_to_wait(limits):
                return None
            now = time.time()
            Turn.objects.filter(until__lte=now).delete()
            leases = []
            for limit in limits:
                turn = _take_place(limit, now + (limit.seconds or lease_seconds))
                if not limit.seconds:
                    leases.append(turn)
            return leases
    except IntegrityError:
        return None


def end_turn(leases: list[Turn]) -> None:
    Turn.objects.filter(pk__in=[turn.pk for turn in leases]).delete()


def pause(limit: Limit, seconds: float) -> None:
    """Let no request start under this limit for so long."""
    Turn.objects.create(limit=limit.name, until=time.time() + seconds)


def lengthen_pause(limit: Limit, seconds: float) -> None:
    """As `pause`, but counted from the end of the present one."""
    latest = Turn.objects.filter(limit=limit.name, place=None).aggregate(end=Max("until"))["end"]
    pause(limit, max(0, (latest or 0) - time.time()) + seconds)


def _take_place(limit: Limit, until: float) -> Turn:
    taken = set(Turn.objects.filter(limit=limit.name).values_list("place", flat=True))
    free = set(range(limit.places)) - taken
    # If another process has just taken the same place, or the last one, the constraint refuses this row.
    return Turn.objects.create(limit=limit.name, place=min(free, default=0), until=until)
