from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from assignment.counts.coefficients import PAPER_COEFFICIENTS
from assignment.counts.fits import describe_counts, use_fit
from assignment.counts.jobs import queue_fit
from enrich_site.access import researcher_only, user_of


@require_safe
def counts_page(request: HttpRequest) -> HttpResponse:
    context = describe_counts()
    latest_fit = context["latest_fit"]
    context["rows"] = []
    if latest_fit:
        for row in latest_fit["table"]:
            context["rows"].append({**row, "paper": PAPER_COEFFICIENTS.get(row["term"])})
    return render(request, "assignment/counts/counts.html", context)


@require_POST
@researcher_only
def fit(request: HttpRequest) -> HttpResponse:
    return redirect(queue_fit(user_of(request)))


@require_POST
@researcher_only
def use(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    use_fit(pk)
    return redirect("counts:page")
