"""A campaign's researchers, its invitations, and decisions about its raters."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize

from annotation.campaigns.jobs import queue_publishing
from annotation.campaigns.publishing import truth_key
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from annotation.rating import records
from enrich_site.erasure import forget_deleted_rows
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.models.alignment import GroundTruth
from retrieval.models.refits import RatingSet

MAX_INVITATIONS = 5000
LONGEST_NAME = 254
LONGEST_GROUP = 100
RATER_FILTERS = {
    "flagged": ~Q(flags=[]),
    "excluded": Q(excluded=True),
    **{state: Q(state=state) for state in Participant.State.values},
}


@transaction.atomic
def set_researchers(campaign: Campaign, usernames: Iterable[str]) -> None:
    users = []
    for name in sorted(usernames):
        user = User.objects.named(name)
        if user is None or not (user.is_active and user.is_researcher):
            raise InputError(f"There is no researcher “{name}”.")
        users.append(user)
    if not users:
        raise InputError("A campaign needs at least one researcher.")
    campaign.researchers.set(users)
    for truth in GroundTruth.objects.filter(key=truth_key(campaign)):
        truth.readers.set(users)
    for rating_set in RatingSet.objects.filter(key=truth_key(campaign)):
        rating_set.readers.set(users)


def invite(campaign: Campaign, names: Iterable[str], group: str = "") -> list[Participant]:
    """A personal link for each name or address. Someone who is named again keeps theirs."""
    wanted = {}
    for written in names:
        name = " ".join(written.split())
        if name:
            wanted[name.casefold()] = name
    if campaign.imported or campaign.state == Campaign.State.CLOSED:
        raise InputError("This campaign is closed.")
    if not 0 < len(wanted) <= MAX_INVITATIONS or any(len(name) > LONGEST_NAME for name in wanted.values()):
        raise InputError(f"Give 1 to {MAX_INVITATIONS:,} names, one per line, of up to {LONGEST_NAME} characters.")
    if len(group) > LONGEST_GROUP:
        raise InputError(f"A group’s name can be {LONGEST_GROUP} characters long at most.")
    known = {name.casefold() for name in invitations(campaign).values_list("external_id", flat=True)}
    new = [
        Participant(campaign=campaign, external_id=name, group=group, state=Participant.State.INVITED)
        for key, name in wanted.items()
        if key not in known
    ]
    Participant.objects.bulk_create(new, ignore_conflicts=True)
    stored = {person.external_id.casefold(): person for person in invitations(campaign)}
    return [stored[key] for key in wanted if key in stored]


def invitations(campaign: Campaign) -> QuerySet[Participant]:
    return campaign.participants.filter(session_id="").exclude(external_id="").order_by("pk")


def find_raters(campaign: Campaign, name: str = "", show: str = "") -> QuerySet[Participant]:
    """By part of a pseudonym or platform id, as a request for erasure gives it."""
    named = Q(pseudonym__icontains=name.strip()) | Q(external_id__icontains=name.strip())
    return campaign.participants.filter(named, RATER_FILTERS.get(show, Q())).order_by("pk")


def exclude(participant: Participant, reason: str = "") -> None:
    records.exclude(participant, reason)
    republish(participant.campaign)


def reinstate(participant: Participant) -> str:
    """Undo an exclusion, and say in words how much of the person's work counts again."""
    records.reinstate(participant)
    republish(participant.campaign)
    surplus = surplus_tasks(participant)
    if not surplus:
        return "Their answers count again."
    return (
        f"They are no longer excluded, but {surplus:,} of their {participant.tasks_done:,} finished "
        f"task{pluralize(participant.tasks_done)} {pluralize(surplus, 'is,are')} surplus and will not count: "
        "the place has gone to someone else, or the work came after the campaign closed."
    )


def surplus_tasks(participant: Participant) -> int:
    return participant.tasks.filter(finished=True, surplus=True).count()


def erase(participant: Participant) -> None:
    records.erase(participant)
    republish(participant.campaign)
    transaction.on_commit(forget_deleted_rows)


def republish(campaign: Campaign) -> None:
    """Only a closed or adjudicated campaign has published anything that could now be out of date."""
    if campaign.state == Campaign.State.CLOSED or GroundTruth.objects.filter(key=truth_key(campaign)).exists():
        queue_publishing(campaign)
