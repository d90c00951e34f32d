"""Learning from a book's decisions, as a job, so that no decision waits for it."""

from assignment.models.curation import Curation
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job
from enrich_site.progress import Progress


@job("learning.relearn")
def learn_from_decisions(progress: Progress, *, slug: str) -> Result:
    from assignment.learning.relearning import relearn  # imports NumPy

    # There is a job for nearly every decision, and only the last is worth listing.
    learn_from_decisions.jobs().filter(arguments__slug=slug, state=Job.State.DONE).delete()
    curation = Curation.objects.select_related("book").filter(slug=slug).first()
    decisions = relearn(curation) if curation else 0
    return Result(message=f"Decisions learned from: {decisions:,}.")


def queue_learning(curation: Curation) -> None:
    """One waiting job serves all the decisions that are made before it starts."""
    if not learn_from_decisions.jobs().filter(arguments__slug=curation.slug, state=Job.State.QUEUED).exists():
        learn_from_decisions.enqueue(f"Learning from the decisions on {curation.book}", None, slug=curation.slug)
