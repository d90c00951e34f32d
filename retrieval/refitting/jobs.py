"""Refitting the ranker or the aligner, as a job."""

from dataclasses import dataclass

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job
from enrich_site.progress import Progress
from retrieval.models.refits import Refit


@dataclass(frozen=True, kw_only=True)
class RefitResult(Result):
    offered: bool


@job("refitting.refit", lane=Job.Lane.GPU)
def run_refit(progress: Progress, *, refit_id: int, collections: list[str], caption_set: str) -> RefitResult:
    from retrieval.refitting.fitting import fit_and_test  # imports NumPy and the encoders

    refit = Refit.objects.filter(pk=refit_id).first()
    if refit is None or refit.source is None:
        raise InputError("The refit was deleted, or its campaign was reopened or deleted.")
    fit_and_test(refit, collections, caption_set, progress)
    return RefitResult(message=refit.verdict, url=refit.get_absolute_url(), offered=refit.is_offered)
