from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from annotation.results import importing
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
