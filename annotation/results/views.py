"""The results pages. They import the statistics late, so that a process that only serves raters stays small."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from annotation.campaigns.queries import campaign_or_404, campaigns_of
from annotation.models.campaigns import Campaign
from annotation.results.forms import ImportForm
from annotation.results.jobs import queue_import
from annotation.results.selection import ARCHIVE, FILTERS, UnknownChoice
from annotation.results.wording import listing
from enrich_site.access import researcher_only, user_of
from enrich_site.downloads import attachment
from enrich_site.errors import InputError

if TYPE_CHECKING:
    from annotation.results.study import Study

CONTENT_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "txt": "text/plain"}
PARTS = {
    "figures": ("position", "order", "distribution", "types"),
    "agreement": ("agreement", "raters"),
    "methods": (),
}
ROWS_SHOWN = 300
StudyPage = Callable[[HttpRequest, str], HttpResponse]


def open_study(request: HttpRequest | Request, slug: str) -> "Study":
    from annotation.results.study import Study

    return Study(campaign_or_404(request, slug), dict(request.GET.lists()), campaigns_of(user_of(request)))


def drops_unknown_choices(view: StudyPage) -> StudyPage:
    """Send the reader on without a choice that these results lack, and say so.

    What one menu offers depends on the others, so a form can send a choice that its own change has removed.
    """

    @wraps(view)
    def page(request: HttpRequest, slug: str) -> HttpResponse:
        try:
            return view(request, slug)
        except UnknownChoice as unknown:
            query = request.GET.copy()
            others = [value for value in query.getlist(unknown.parameter) if value not in unknown.values]
            query.setlist(unknown.parameter, others)
            quoted = listing([f"“{value:.60}”" for value in unknown.values[:10]])
            messages.warning(request, f"This selection has no {unknown.what} {quoted}, so that choice was cleared.")
            return redirect(f"{request.path}?{query.urlencode()}")

    return page


@require_safe
def campaign_list(request: HttpRequest) -> HttpResponse:
    counted = Q(participants__excluded=False, participants__pages_done__gt=0)
    campaigns = campaigns_of(user_of(request)).exclude(state=Campaign.State.DRAFT)
    campaigns = campaigns.annotate(
        raters=Count("participants", filter=counted),
        page_count=Sum("participants__pages_done", filter=counted, default=0),
    )
    return render(
        request, "annotation/results/list.html", {"page": Paginator(campaigns, 50).get_page(request.GET.get("page"))}
    )


@researcher_only
def import_page(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        given = form.cleaned_data
        try:
            return redirect(queue_import(given["file"], given["campaign"], user_of(request), given["encoding"]))
        except InputError as error:
            form.add_error("campaign", str(error))
    return render(request, "annotation/results/import.html", {"form": form})


@require_safe
@drops_unknown_choices
def results_page(request: HttpRequest, slug: str) -> HttpResponse:
    from annotation.results import verdicts
    from annotation.results.comparison import budgets_differ

    study = open_study(request, slug)
    context = study_context(study)
    context["filters"] = [
        (
            name,
            FILTERS[name].title,
            [(value, label, value in study.filters.get(name, ())) for value, label in options.items()],
        )
        for name, options in study.options.items()
        if len(options) > 1 or (name == "pool" and options)
    ]
    if study.campaign.kind == Campaign.Kind.RATING and study.size["answers"]:
        names = ["ordering", "comparison", "sections", *(["budgets"] if budgets_differ(study) else [])]
        context |= {
            "tables": {name: _shown(study, name) for name in names},
            "headline": verdicts.headline(study),
            "primary": verdicts.primary_result(study),
            "findings": verdicts.findings(study),
            "plan_query": _plan_query(study),
        }
    return render(request, "annotation/results/campaign.html", context)


def _plan_query(study: "Study") -> str:
    """The planner's query for this selection as a pilot, starting from its own size."""
    readings = set(zip(study.pages["section"].tolist(), study.pages["rater"].tolist(), strict=True))
    design = {
        "plan-pilot": study.campaign.slug,
        "plan-question": study.campaign.primary_comparison.get("question", ""),
        "plan-systems": study.size["systems"],
        "plan-sections": study.size["sections"],
        "plan-raters_per_item": round(len(readings) / study.size["sections"]),
        "plan-items_per_rater": round(len(readings) / study.size["raters"]),
    }
    return urlencode(design | study.filters, doseq=True)


@require_safe
def results_part(request: HttpRequest, slug: str, part: str) -> HttpResponse:
    """The slower parts of the page, which follow through htmx."""
    from annotation.results import files
    from annotation.results.figures import order_verdict

    study = open_study(request, slug)
    if part not in PARTS:
        raise Http404
    context = study_context(study) | {"tables": {name: _shown(study, name) for name in PARTS[part]}}
    if part == "figures":
        context["order_verdict"] = order_verdict(files.get_table(study, "order"))
    if part == "methods":
        context["methods"] = files.methods(study)
    return render(request, f"annotation/results/_{part}.html", context)


@require_safe
def download(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    return file_response(open_study(request, slug), name)


def file_response(study: "Study", name: str) -> HttpResponseBase:
    from annotation.results.archive import archive_chunks
    from annotation.results.files import get_file

    stem, _, kind = f"{study.campaign.slug}-{name}".rpartition(".")
    if name == ARCHIVE:
        return attachment(f"{stem}.{kind}", archive_chunks(study), "application/zip")
    content = get_file(study, name)
    if kind in CONTENT_TYPES:
        return attachment(f"{stem}.{kind}", content, f"{CONTENT_TYPES[kind]}; charset=utf-8")

    from enrich_site.plots import plot_response

    return plot_response(content, stem, kind)


def study_context(study: "Study") -> dict[str, Any]:
    return {"study": study, "campaign": study.campaign, "query": f"?{study.query}" if study.query else ""}


def _shown(study: "Study", name: str) -> dict[str, Any]:
    """A table as its template wants it."""
    from annotation.results.files import get_table

    table, pictures = get_table(study, name), reverse("results:pictures", args=[study.campaign.slug])
    body = table.html_body(ROWS_SHOWN, lambda focus: f"{pictures}?{urlencode(study.filters | focus, doseq=True)}")
    return {"name": name, "table": table, "body": body, "cut": len(table.rows) > ROWS_SHOWN}
