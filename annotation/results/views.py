"""The results pages. They import the statistics late, so that a process that only serves raters stays small."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from annotation.campaigns.queries import campaign_or_404, campaigns_of
from annotation.models.campaigns import Campaign
from annotation.results.forms import RatingsImportForm
from annotation.results.jobs import queue_import
from annotation.results.selection import ARCHIVE, UnknownChoice
from annotation.results.wording import listing
from enrich_site.access import researcher_only, user_of
from enrich_site.downloads import attachment
from enrich_site.errors import InputError

if TYPE_CHECKING:
    from annotation.results.study import Study

CONTENT_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "txt": "text/plain"}
PARTS = {  # and the tables in each
    "tests": ("sections", "comparison"),
    "sentences": (),
    "figures": ("position", "order", "distribution", "types"),
    "agreement": ("agreement", "raters"),
    "methods": (),
}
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
        task_count=Sum("participants__tasks_done", filter=counted, default=0),
    )
    page = Paginator(campaigns, 50).get_page(request.GET.get("page"))
    return render(request, "annotation/results/list.html", {"page": page})


@researcher_only
def import_page(request: HttpRequest) -> HttpResponse:
    form = RatingsImportForm(request.POST, request.FILES) if request.method == "POST" else RatingsImportForm()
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
    from annotation.results import page_context

    context = page_context.results_page(open_study(request, slug))
    return render(request, "annotation/results/campaign.html", context)


@require_safe
def results_part(request: HttpRequest, slug: str, part: str) -> HttpResponse:
    """A folded part of the page, which htmx fetches when it is opened."""
    from annotation.results import page_context

    study = open_study(request, slug)
    if part not in PARTS:
        raise Http404
    context = page_context.results_part(study, part, PARTS[part])
    return render(request, f"annotation/results/_{part}.html", context)


@require_safe
@drops_unknown_choices
def pictures_page(request: HttpRequest, slug: str) -> HttpResponse:
    from annotation.results import page_context

    context = page_context.pictures_page(open_study(request, slug), request.GET.get("page"))
    return render(request, "annotation/results/pictures.html", context)


@require_safe
def download(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    return file_response(open_study(request, slug), name, narrow="narrow" in request.GET)


def file_response(study: "Study", name: str, narrow: bool = False) -> HttpResponseBase:
    from annotation.results.archive import archive_chunks
    from annotation.results.files import get_file

    download_name = f"{study.campaign.slug}-{name}"
    stem, _, extension = download_name.rpartition(".")
    if name == ARCHIVE:
        return attachment(download_name, archive_chunks(study), "application/zip")
    content = get_file(study, name, narrow)
    if extension in CONTENT_TYPES:
        return attachment(download_name, content, f"{CONTENT_TYPES[extension]}; charset=utf-8")

    from enrich_site.plots import plot_response

    return plot_response(content, stem, extension)
