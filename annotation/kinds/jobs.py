"""The job by which a campaign stops itself. A rater's request only queues it."""

from annotation.models.campaigns import Campaign
from enrich_site.jobs import registry
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job
from enrich_site.progress import Progress


@job("campaigns.stop_if_settled")
def check_primary_comparison(progress: Progress, *, campaign: int) -> Result:
    from annotation.results.stopping import stop_if_settled

    check_primary_comparison.jobs().filter(finished__isnull=False).delete()
    found = Campaign.objects.filter(pk=campaign).first()
    if found and found.watches_primary_comparison:
        stop_if_settled(found)
    return Result()


def queue_check(campaign: Campaign) -> None:
    """Have a worker see whether the campaign can stop itself, if it is meant to."""
    if not campaign.watches_primary_comparison:
        return
    waiting = check_primary_comparison.jobs().filter(state=Job.State.QUEUED, arguments__campaign=campaign.pk)
    if not waiting.exists():
        check_primary_comparison.enqueue(f"Checking whether “{campaign.name}” can stop", None, campaign=campaign.pk)


def _queue_all_checks() -> None:
    for campaign in Campaign.objects.filter(state__in=[Campaign.State.OPEN, Campaign.State.PAUSED]):
        queue_check(campaign)


registry.register_chore(check_primary_comparison.name, _queue_all_checks)
