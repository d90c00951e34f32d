"""How long a campaign takes, as the welcome page says it."""

from math import ceil

from django.utils.translation import ngettext

from annotation.campaigns.dashboard import INTRODUCTION_MINUTES
from annotation.models.campaigns import Campaign
from annotation.rating.allocation import items_each
from annotation.tasks.kind import kind_of

TASKS_IN_EXAMPLE = 10
ROUND_TO = 5  # minutes, once a guess is longer than two such steps


def duration_sentence(campaign: Campaign) -> str:
    """The researcher's figure, or else the guess that their dashboard starts from."""
    if campaign.expected_minutes:
        return _takes(campaign.expected_minutes)
    minutes_per_task = kind_of(campaign).minutes_per_task(campaign)
    if campaign.items_per_rater:
        return _takes(_rounded(INTRODUCTION_MINUTES + items_each(campaign) * minutes_per_task))
    if minutes_per_task >= 1:
        minutes = _rounded(minutes_per_task)
        sentence = ngettext(
            "A task takes about %(minutes)s minute, and you can stop after any task.",
            "A task takes about %(minutes)s minutes, and you can stop after any task.",
            minutes,
        )
    else:
        minutes = _rounded(TASKS_IN_EXAMPLE * minutes_per_task)
        sentence = ngettext(
            "Ten tasks take about %(minutes)s minute, and you can stop after any task.",
            "Ten tasks take about %(minutes)s minutes, and you can stop after any task.",
            minutes,
        )
    return sentence % {"minutes": minutes}


def _takes(minutes: int) -> str:
    sentence = ngettext("It takes about %(minutes)s minute.", "It takes about %(minutes)s minutes.", minutes)
    return sentence % {"minutes": minutes}


def _rounded(minutes: float) -> int:
    if minutes <= 2 * ROUND_TO:
        return max(ceil(minutes), 1)
    return ROUND_TO * ceil(minutes / ROUND_TO)
