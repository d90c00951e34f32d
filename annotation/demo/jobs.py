from django.urls import reverse

from enrich_site.jobs.define import Result, job
from enrich_site.models import User
from enrich_site.progress import Progress


@job("demo.build")
def build_demo(progress: Progress, *, user_id: int) -> Result:
    from annotation.demo.build import build  # Draws with Pillow, and runs the solver.

    book, run_ids = build(User.objects.get(pk=user_id), progress)
    return Result(
        message=f"{len(run_ids)} systems have chosen pictures for “{book}”. Compare their choices, then rate them "
        "yourself: the demo campaign has a link for raters.",
        url=reverse("runs:compare", args=[book.slug], query=[("run", run_id) for run_id in run_ids]),
    )
