"""How far a campaign is and what it pays, in a number of queries that does not grow with it."""

from dataclasses import dataclass
from math import ceil
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rating.allocation import release_expired
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import FLAG

INTRODUCTION_MINUTES = 3  # a rough guess for the steps before the work
MOST_REPORTS_SHOWN = 60


@dataclass(frozen=True)
class Dashboard:
    items: int
    places: int
    places_done: int
    places_in_progress: int
    people_needed: int
    cost: float
    people_invited: int
    people_working: int
    people_finished: int
    people_screened_out: int
    people_flagged: int
    people_excluded: int
    seconds_per_task: float | None
    minutes_per_person: float
    minutes_basis: str  # "measured", "projected" from the tasks so far, "expected" or "guessed"
    hourly_pay: float


class PlaceCounts(NamedTuple):
    items: int
    total: int
    done: int
    in_progress: int


def dashboard(campaign: Campaign) -> Dashboard:
    release_expired()
    if campaign.is_stopping:  # The last rater may have left without finishing, which queues nothing.
        kind_of(campaign).follow_progress(campaign)
    places = _count_places(campaign)
    items_each = min(campaign.items_per_rater or places.items, places.items)
    people_needed = 0
    if places.items:  # Nobody takes an item twice.
        people_needed = campaign.raters_per_item * ceil(places.items / items_each)
        people_needed += ceil(min(campaign.overlap, places.items) / items_each)

    timed = campaign.participants.filter(excluded=False, tasks_done__gt=0, seconds__gt=0)
    paces = list(timed.values_list(F("seconds") / F("tasks_done"), flat=True))
    seconds_per_task = median(paces) if paces else None
    minutes, basis = _minutes_per_person(campaign, timed, seconds_per_task, items_each)
    return Dashboard(
        items=places.items,
        places=places.total,
        places_done=places.done,
        places_in_progress=places.in_progress,
        people_needed=people_needed,
        cost=float(campaign.reward * people_needed),
        seconds_per_task=seconds_per_task,
        minutes_per_person=minutes,
        minutes_basis=basis,
        hourly_pay=float(campaign.reward) * 60 / minutes,
        **_count_people(campaign),
    )


def _count_places(campaign: Campaign) -> PlaceCounts:
    totals = campaign.items.aggregate(items=Count("pk"), open=Sum("open_places", default=0))
    items = totals["items"]
    held = Task.objects.filter(participant__campaign=campaign, holds_place=True)
    in_progress = held.filter(finished=False).count()
    if campaign.imported:
        done = held.count()
        return PlaceCounts(items, total=done, done=done, in_progress=in_progress)

    invited_places = Task.objects.filter(extra=True, holds_place=True, item__campaign=campaign).count()
    total = items * campaign.raters_per_item + min(campaign.overlap, items) + invited_places
    done = 0 if campaign.state == Campaign.State.DRAFT else total - totals["open"] - in_progress
    return PlaceCounts(items, total=total, done=done, in_progress=in_progress)


def _count_people(campaign: Campaign) -> dict[str, Any]:
    """By the names of the dashboard's fields."""
    unfinished = Task.objects.filter(participant=OuterRef("pk"), finished=False)
    has_begun = Q(pages_done__gt=0) | Q(Exists(unfinished))
    return campaign.participants.aggregate(
        people_invited=Count("pk", filter=Q(state=Participant.State.INVITED)),
        people_working=Count("pk", filter=Q(state=Participant.State.ACTIVE, excluded=False) & has_begun),
        people_finished=Count("pk", filter=Q(state=Participant.State.FINISHED)),
        people_screened_out=Count("pk", filter=Q(state=Participant.State.SCREENED_OUT)),
        people_flagged=Count("pk", filter=~Q(flags=[])),
        people_excluded=Count("pk", filter=Q(excluded=True)),
    )


def _minutes_per_person(
    campaign: Campaign, timed: QuerySet[Participant], seconds_per_task: float | None, tasks: int
) -> tuple[float, str]:
    """The minutes and their basis. Pay is for the whole visit, so consent, guidelines and practice count too."""
    finished = timed.filter(state=Participant.State.FINISHED, finished_at__gt=F("started_at"))
    visits = list(finished.values_list(F("finished_at") - F("started_at"), flat=True))
    if visits:
        return median(visit.total_seconds() for visit in visits) / 60, "measured"
    if seconds_per_task:
        return INTRODUCTION_MINUTES + seconds_per_task * tasks / 60, "projected"
    if campaign.expected_minutes:
        return campaign.expected_minutes, "expected"
    return INTRODUCTION_MINUTES + tasks * kind_of(campaign).minutes_per_task(campaign), "guessed"


def reported_pictures(campaign: Campaign) -> list[dict[str, Any]]:
    """Those that any rater flagged, the most often flagged first. A picture counts once in a task."""
    flags = campaign.answers.filter(question=FLAG, item_picture__image__isnull=False)
    counted = flags.values(image=F("item_picture__image"), name=F("item_picture__name")).annotate(
        broken=Count("page__task", distinct=True, filter=Q(value__contains="broken")),
        unfit=Count("page__task", distinct=True, filter=Q(value__contains="unfit")),
    )
    return [dict(row) for row in counted.order_by("-unfit", "-broken", "name")[:MOST_REPORTS_SHOWN]]
