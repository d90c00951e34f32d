"""What a researcher can do with a judge. Pages and the API both call these."""

import re

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation.judges import jobs
from annotation.judges.addresses import check_allowed
from annotation.judges.asking import NO_ANSWER
from annotation.judges.sections import check_further
from annotation.models.campaigns import Campaign
from annotation.models.judges import Judge, JudgeAnswer, JudgeReply
from annotation.rating.locking import locked
from annotation.tasks.kind import kind_of
from enrich_site.errors import InputError
from enrich_site.jobs import queue
from enrich_site.models import Job, User
from enrich_site.uploads import stash

MOST_JUDGES = 10


def why_no_judges(campaign: Campaign) -> str:
    """Empty if the campaign can have a judge."""
    if not kind_of(campaign).compares_systems:
        return "Only a rating campaign can have a model judge."
    if campaign.imported:
        return "Imported ratings come without texts and pictures, so a model cannot judge them."
    if campaign.state == Campaign.State.DRAFT:
        return "Launch the campaign first, so that the judge sees what raters see."
    return ""


def add_judge(
    campaign: Campaign,
    user: User,
    name: str,
    address: str = "",
    model: str = "",
    api_token: str = "",
    further_sections: int = 0,
) -> Judge:
    """Add a judge and have its sections copied. Nothing is sent until `start`."""
    problem = why_no_judges(campaign)
    if problem:
        raise InputError(problem)
    if address:
        check_allowed(address)
        if not model:
            raise InputError("Name the model, as its server knows it.")
    _check_key(address, api_token)
    if further_sections:
        check_further(campaign, further_sections)
    with locked(campaign):
        if campaign.judges.filter(name=name).exists():
            raise InputError(f"The campaign already has a judge called “{name}”.")
        if campaign.judges.count() >= MOST_JUDGES:
            raise InputError(f"A campaign can have {MOST_JUDGES} judges at most.")
        judge = campaign.judges.create(
            name=name,
            address=address,
            model=model,
            api_token=api_token,
            further_sections=further_sections,
            guidelines=campaign.guidelines,
            questions=campaign.questions,
        )
        jobs.prepare.enqueue(f"Preparing the judge “{name}”", user, judge=judge.pk)
    return judge


def set_key(judge: Judge, api_token: str) -> None:
    """An empty key forgets the stored one."""
    _check_key(judge.address, api_token)
    judge.api_token = api_token
    judge.save(update_fields=["api_token"])


def start(judge: Judge, user: User) -> Job:
    """Ask the open questions, and again those without a usable answer. If a job is at it, returns that."""
    if not judge.address:
        raise InputError("This judge has no address. Upload its answers.")
    check_ready(judge)
    check_allowed(judge.address)
    with locked(judge.campaign):
        running = jobs.jobs_of_judge(judge).active().first()
        if running:
            return running
        unusable = JudgeReply.objects.filter(section__judge=judge, value=NO_ANSWER)
        JudgeAnswer.objects.filter(section__in=unusable.values("section")).delete()
        judge.sections.filter(pk__in=unusable.values("section")).update(finished=False)
        unusable.delete()
        return jobs.ask.enqueue(f"Asking the judge “{judge.name}”", user, judge=judge.pk)


def upload_answers(judge: Judge, user: User, file: UploadedFile, encoding: str = "") -> Job:
    if judge.address:
        raise InputError("This judge answers at its address. For uploaded answers, add another judge.")
    check_ready(judge)
    title = f"Reading the answers of the judge “{judge.name}”"
    return jobs.import_sheet.enqueue(title, user, judge=judge.pk, upload=stash(file), encoding=encoding)


def delete_judge(judge: Judge) -> None:
    """With its key, its sections and its answers."""
    with transaction.atomic():
        for job in jobs.jobs_of_judge(judge).active():
            queue.cancel(job)
        judge.delete()


def check_ready(judge: Judge) -> None:
    if not judge.ready:
        raise InputError("The judge’s sections are still being copied.")


def _check_key(address: str, api_token: str) -> None:
    if api_token and not address:
        raise InputError("A judge without an address needs no key.")
    if not re.fullmatch(r"[!-~]*", api_token):
        raise InputError("That is not a key: it holds a space or a special character.")
