"""Settling sentences. A ruling is added to a log, so neither answers nor earlier rulings are overwritten."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext

from django.db.models import Count, Q
from django.db.models.functions import Mod
from django.http import Http404

from annotation.adjudication.verdicts import AnsweredPair, answered_pairs
from annotation.campaigns.jobs import queue_publishing
from annotation.models.answers import Ruling
from annotation.models.campaigns import Campaign
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import HIGHLIGHT
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.versions import Version

PAIRS_PER_PAGE = 50
FILTERS = {"ties": "Ties to settle", "splits": "Any disagreement", "all": "All answered pairs"}


def find_pairs(campaign: Campaign, show: str, after: int = -1) -> Iterator[AnsweredPair]:
    """The answered pairs past position `after` that pass one of `FILTERS`."""
    if not kind_of(campaign).is_adjudicated:
        raise Http404
    items = campaign.items.filter(position__gt=after)
    # Only an even number of voters can tie, and only several can disagree: that spares reading most pairs.
    voted = Q(tasks__holds_place=True, tasks__pages__whole_paragraph=False, tasks__pages__answers__question=HIGHLIGHT)
    voters = Count("tasks__pages__answers", filter=voted)
    if show == "ties":
        even = items.alias(parity=Mod(voters, 2)).filter(parity=0)
        return (pair for pair in answered_pairs(campaign, even) if pair.ties and pair.complete)
    if show == "splits":
        several = items.alias(voters=voters).filter(voters__gt=1)
        return (pair for pair in answered_pairs(campaign, several) if pair.splits)
    return answered_pairs(campaign, items)


def pair_or_404(campaign: Campaign, position: int) -> AnsweredPair:
    if not kind_of(campaign).is_adjudicated:
        raise Http404
    pairs = list(answered_pairs(campaign, campaign.items.filter(position=position)))
    if not pairs:
        raise Http404
    return pairs[0]


def settle(
    campaign: Campaign,
    pair: AnsweredPair,
    rulings: Mapping[int, bool | None],
    researcher: User,
    version: Version | None = None,
) -> None:
    """Rule on sentences by their index. None hands one back to the majority. A page gives its `version`."""
    unknown = set(rulings) - set(range(len(pair.verdicts)))
    if unknown:
        raise InputError(f"There is no sentence {min(unknown)}: this paragraph has 0 to {len(pair.verdicts) - 1}.")
    new_rulings = [
        Ruling(item=pair.item, sentence=sentence, matches=matches, researcher=researcher)
        for sentence, matches in rulings.items()
        if matches != pair.verdicts[sentence].ruling
    ]
    with version.held() if version else nullcontext():
        Ruling.objects.bulk_create(new_rulings)
    if new_rulings:
        campaign.mark_changed()
        queue_publishing(campaign)
