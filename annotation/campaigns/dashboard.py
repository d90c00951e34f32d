"""How far a campaign is and what it pays, in a number of queries that does not grow with it."""

from dataclasses import dataclass
from math import ceil
from statistics import median
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rating.allocation import release_expired
from annotation.rating.quality import count_words
from annotation.tasks.questions import FLAG

# Rough guesses, used only until the researcher gives a figure or somebody finishes.
INTRODUCTION_MINUTES, WORDS_PER_MINUTE, MINUTES_PER_RATED_PICTURE = 3, 220, 0.5
MINUTES_PER_PAIR = {"screening": 0.15, "highlighting": 1.5}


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


def dashboard(campaign: Campaign) -> Dashboard:
    release_expired()
    totals = campaign.items.aggregate(items=Count("pk"), open=Sum("open_places", default=0))
    items, raters = totals["items"], campaign.raters_per_item
    held = Task.objects.filter(participant__campaign=campaign, holds_place=True)
    in_progress = held.filter(finished=False).count()
    if campaign.imported:
        places = done = held.count()
    else:
        invited_places = Task.objects.filter(extra=True, holds_place=True, item__campaign=campaign).count()
        places = items * raters + invited_places
        done = 0 if campaign.state == Campaign.State.DRAFT else places - totals["open"] - in_progress
    unfinished = Task.objects.filter(participant=OuterRef("pk"), finished=False)
    has_begun = Q(pages_done__gt=0) | Q(Exists(unfinished))
    people = campaign.participants.aggregate(
        people_invited=Count("pk", filter=Q(state=Participant.State.INVITED)),
        people_working=Count("pk", filter=Q(state=Participant.State.ACTIVE, excluded=False) & has_begun),
        people_finished=Count("pk", filter=Q(state=Participant.State.FINISHED)),
        people_screened_out=Count("pk", filter=Q(state=Participant.State.SCREENED_OUT)),
        people_flagged=Count("pk", filter=~Q(flags=[])),
        people_excluded=Count("pk", filter=Q(excluded=True)),
    )
    each = min(campaign.items_per_rater or items, items)
    needed = raters * ceil(items / each) if items else 0  # Nobody takes an item twice.
    timed = campaign.participants.filter(excluded=False, tasks_done__gt=0, seconds__gt=0)
    paces = list(timed.values_list(F("seconds") / F("tasks_done"), flat=True))
    pace = median(paces) if paces else None
    minutes, basis = _minutes(campaign, timed, pace, each)
    return Dashboard(
        items=items,
        places=places,
        places_done=done,
        places_in_progress=in_progress,
        people_needed=needed,
        cost=float(campaign.reward * needed),
        seconds_per_task=pace,
        minutes_per_person=minutes,
        minutes_basis=basis,
        hourly_pay=float(campaign.reward) * 60 / minutes,
        **people,
    )


def _minutes(campaign: Campaign, timed: QuerySet[Participant], pace: float | None, tasks: int) -> tuple[float, str]:
    """Pay is for the whole visit, so consent, guidelines and practice count too."""
    finished = timed.filter(state=Participant.State.FINISHED, finished_at__gt=F("started_at"))
    if visits := finished.values_list(F("finished_at") - F("started_at"), flat=True):
        return median(visit.total_seconds() for visit in visits) / 60, "measured"
    if pace:
        return INTRODUCTION_MINUTES + pace * tasks / 60, "projected"
    if campaign.expected_minutes:
        return campaign.expected_minutes, "expected"
    return INTRODUCTION_MINUTES + tasks * (MINUTES_PER_PAIR.get(campaign.kind) or _section_minutes(campaign)), "guessed"


def _section_minutes(campaign: Campaign) -> float:
    sample = campaign.items.order_by("position").annotate(pictures=Count("item_pictures"))[:20]
    minutes = [
        sum(count_words(part["html"]) for part in parts) / WORDS_PER_MINUTE + pictures * MINUTES_PER_RATED_PICTURE
        for parts, pictures in sample.values_list("passage__subsections", "pictures")
    ]
    return sum(minutes) / max(len(minutes), 1)


def reported_pictures(campaign: Campaign) -> list[dict[str, Any]]:
    """Those that any rater flagged, the most often flagged first."""
    flags = campaign.answers.filter(question=FLAG, item_picture__image__isnull=False)
    counted = flags.values(image=F("item_picture__image"), name=F("item_picture__name")).annotate(
        broken=Count("pk", filter=Q(value__contains="broken")), unfit=Count("pk", filter=Q(value__contains="unfit"))
    )
    return [dict(row) for row in counted.order_by("-unfit", "-broken", "name")[:60]]
