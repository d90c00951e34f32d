"""A campaign that stops itself once its primary comparison has a winner."""

from django.utils import timezone

from annotation.campaigns import states
from annotation.campaigns.launching import change_state
from annotation.models.campaigns import Campaign
from annotation.models.participants import Task
from annotation.rating.allocation import release_expired
from annotation.rating.locking import locked
from annotation.results.study import Study
from annotation.results.verdicts import primary_result

State = Campaign.State


def stop_if_settled(campaign: Campaign) -> None:
    """Pause a campaign whose primary comparison is settled, and close it once nobody is at work.

    The last raters' answers count too. If they unsettle the comparison, the campaign goes on.
    """
    release_expired()
    campaign.refresh_from_db()
    answers_tested = campaign.data_version()
    state_tested = campaign.state
    primary = primary_result(Study(campaign, {}, Campaign.objects.none()))
    is_settled = bool(primary and primary["significant"])

    with locked(campaign):
        if campaign.state != state_tested or not campaign.watches_primary_comparison:
            return
        if is_settled and campaign.state == State.OPEN:
            change_state(campaign, [State.OPEN], State.PAUSED, settled_at=timezone.now())
        if campaign.settled_at is None or _is_anyone_at_work(campaign):
            return
        if campaign.data_version() != answers_tested:  # Another check follows, with the newer answers.
            return
        if not is_settled:
            change_state(campaign, [State.PAUSED], State.OPEN, settled_at=None)
            return
    states.close(campaign)


def _is_anyone_at_work(campaign: Campaign) -> bool:
    return Task.objects.filter(participant__campaign=campaign, holds_place=True, finished=False).exists()
