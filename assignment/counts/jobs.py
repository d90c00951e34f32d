from django.template.defaultfilters import pluralize
from django.urls import reverse

from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress


@job("counts.fit")
def fit_regression(progress: Progress) -> Result:
    from assignment.counts.fitting import fit_counts  # loads NumPy

    count_fit = fit_counts(progress)
    books = len(count_fit.result["books"])
    return Result(message=f"Fitted on {books} book{pluralize(books)}.", url=reverse("counts:page"))


def queue_fit(user: User) -> Job:
    return fit_regression.enqueue("Fit the image-count regression", user)
