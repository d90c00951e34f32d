from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from assignment.counts.fits import describe_counts, use_fit
from assignment.counts.jobs import queue_fit
from enrich_site.access import researcher_only, user_of


@require_safe
def counts_page(request: HttpRequest) -> HttpResponse:
    counts = describe_counts()
    paper, fitted = counts["paper_coefficients"], counts["latest_fit"]
    rows = [row | {"paper": paper.get(row["term"])} for row in fitted["table"]] if fitted else []
    return render(request, "assignment/counts/counts.html", counts | {"rows": rows})


@require_POST
@researcher_only
def fit(request: HttpRequest) -> HttpResponse:
    return redirect(queue_fit(user_of(request)))


@require_POST
@researcher_only
def use(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    use_fit(pk)
    return redirect("counts:page")
