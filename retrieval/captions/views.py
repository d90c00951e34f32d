from collections.abc import Callable

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from enrich_site.access import researcher_only, user_of
from enrich_site.downloads import csv_response
from enrich_site.errors import InputError
from enrich_site.models import Job
from enrich_site.ownership import Deleter, deletes
from retrieval.captions import clipcap_models, jobs, sets
from retrieval.captions.forms import CheckpointForm, ImportForm, TrainForm, WriteForm
from retrieval.captions.jobs import draft_alt
from retrieval.captions.writing import CLIPCAP
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Caption, Image

CAPTIONS_PER_PAGE = 48


def caption_list(request: HttpRequest) -> HttpResponse:
    context = {"sets": sets.caption_sets(), "models": ClipCapModel.objects.all(), "prefix": CLIPCAP}
    return render(request, "retrieval/captions/list.html", context)


def caption_set(request: HttpRequest) -> HttpResponseBase:
    name = request.GET.get("name", "")
    captions = Caption.objects.filter(set_name=name).select_related("image").order_by("image")
    if not captions.exists():
        raise Http404
    if "csv" in request.GET:
        return csv_response(f"captions-{slugify(name)}.csv", sets.CSV_COLUMNS, sets.csv_rows(name))
    following = list(captions.filter(image__gt=request.GET.get("after", ""))[: CAPTIONS_PER_PAGE + 1])
    page = following[:CAPTIONS_PER_PAGE]
    has_more = len(following) > len(page)
    context = {"name": name, "captions": page, "after": page[-1].image_id if has_more else ""}
    return render(request, "retrieval/captions/set.html", context)


@researcher_only
def write_set(request: HttpRequest) -> HttpResponse:
    return _job_form(request, "Write captions", WriteForm, jobs.queue_writing)


@researcher_only
def import_set(request: HttpRequest) -> HttpResponse:
    return _job_form(request, "Import captions", ImportForm, jobs.queue_import)


@researcher_only
def add_checkpoint(request: HttpRequest) -> HttpResponse:
    return _job_form(request, "Add a published ClipCap", CheckpointForm, jobs.queue_checkpoint)


@researcher_only
def train_clipcap(request: HttpRequest) -> HttpResponse:
    return _job_form(request, "Train a ClipCap", TrainForm, jobs.queue_training)


def _job_form(
    request: HttpRequest, title: str, form_class: type[forms.Form], queue: Callable[..., Job]
) -> HttpResponse:
    """Show the form, or hand its values to `queue` and go to the job's page."""
    form = form_class(request.POST or None, request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        try:
            return redirect(queue(user_of(request), **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    captioners = [CLIPCAP + model.name for model in ClipCapModel.objects.all() if model.ready]
    context = {"title": title, "form": form, "captioners": captioners}
    return render(request, "retrieval/captions/form.html", context)


@require_POST
@researcher_only
@deletes
def delete(request: HttpRequest) -> HttpResponse:
    deleter = Deleter.of(request)
    if "model" not in request.POST:
        return redirect(jobs.queue_removal(deleter, request.POST.get("set", "")))
    model = get_object_or_404(ClipCapModel, name=request.POST["model"])
    clipcap_models.delete_clipcap(model, deleter)
    return redirect("captions:list")


@require_POST
def draft(request: HttpRequest, sha256: str) -> HttpResponse:
    image = get_object_or_404(Image, pk=sha256)
    draft_alt(image)
    return redirect(image)
