from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from annotation.models.campaigns import Campaign
from annotation.results import importing
from enrich_site.jobs import registry
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from enrich_site.uploads import local_copy, stash


def queue_import(upload: UploadedFile, name: str, user: User, encoding: str = "") -> Job:
    """Raises `InputError` if ratings cannot be imported under this campaign name."""
    importing.find_campaign(name, user)
    title = f"Import ratings from {upload.name}"
    return import_ratings.enqueue(title, user, upload=stash(upload), name=name, user_id=user.pk, encoding=encoding)


@job("results.import_ratings")
def import_ratings(progress: Progress, *, upload: str, name: str, user_id: int, encoding: str = "") -> Result:
    user = User.objects.get(pk=user_id)
    with local_copy(upload) as path:
        report = importing.import_ratings(path, name, user, progress, encoding)
    return Result(message=str(report), url=reverse("results:campaign", args=[report.campaign.slug]))


@job("results.stop_if_settled")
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
