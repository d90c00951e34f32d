"""The jobs of judges. Their arguments name a judge by its id, and never hold its key."""

from annotation.judges.judging import ask_judge
from annotation.judges.sections import freeze_sections
from annotation.judges.sheet import import_answers
from annotation.judges.status import status_of
from annotation.models.judges import Judge
from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job
from enrich_site.models.jobs import JobQuerySet
from enrich_site.progress import Progress
from enrich_site.uploads import local_copy


@job("judges.prepare")
def prepare(progress: Progress, *, judge: int) -> Result:
    found = _judge(judge)
    if not found.ready:
        freeze_sections(found, progress)
    return Result(message="The judge’s questions are ready.", url=found.get_absolute_url())


@job("judges.ask", lane=Job.Lane.WEB)
def ask(progress: Progress, *, judge: int) -> Result:
    found = _judge(judge)
    reasons = ask_judge(found, progress)
    return Result(message=str(status_of(found)), url=found.get_absolute_url(), notes=reasons)


@job("judges.import_answers")
def import_sheet(progress: Progress, *, judge: int, upload: str, encoding: str) -> Result:
    found = _judge(judge)
    with local_copy(upload) as path:
        notes = import_answers(found, path.read_bytes(), path.name, progress, encoding)
    return Result(message=str(status_of(found)), url=found.get_absolute_url(), notes=notes)


def jobs_of_judge(judge: Judge) -> JobQuerySet:
    jobs = prepare.jobs() | ask.jobs() | import_sheet.jobs()
    return jobs.filter(arguments__judge=judge.pk).order_by("pk")


def _judge(judge_id: int) -> Judge:
    judge = Judge.objects.filter(pk=judge_id).select_related("campaign").first()
    if judge is None:
        raise InputError("The judge was deleted.")
    return judge
