from django.urls import reverse

from annotation.models.campaigns import Campaign
from annotation.prolific import submissions
from annotation.prolific.client import Prolific
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress


def queue_sync(campaign: Campaign, user: User) -> Job:
    """Raises `InputError` unless the campaign has an API token and a study."""
    submissions.connected_study(campaign)
    return sync_submissions.enqueue(f"Syncing “{campaign.name}” with Prolific", user, campaign=campaign.pk)


@job("prolific.sync")
def sync_submissions(progress: Progress, *, campaign: int) -> Result:
    study = submissions.connected_study(Campaign.objects.get(pk=campaign))
    progress.start("Reading submissions")
    changed = submissions.sync(study, Prolific(study.api_token))
    return Result(
        message=f"Submissions changed: {changed}.",
        url=reverse("prolific:study", args=[study.campaign.slug]),
    )
