from collections.abc import Callable
from typing import NamedTuple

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
from retrieval.captions import sets, starting
from retrieval.captions.forms import CheckpointForm, ImportForm, TrainForm, WriteForm
from retrieval.captions.writing import CLIPCAP, draft_alt
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Caption, Image

PAGE = 48


class Task(NamedTuple):
    title: str
    form: type[forms.Form]
    queue: Callable[..., Job]


TASKS = {
    "write": Task("Write captions", WriteForm, starting.queue_writing),
    "import": Task("Import captions", ImportForm, starting.queue_import),
    "checkpoint": Task("Add a published ClipCap", CheckpointForm, starting.queue_checkpoint),
    "train": Task("Train a ClipCap", TrainForm, starting.queue_training),
}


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
    page = list(captions.filter(image__gt=request.GET.get("after", ""))[: PAGE + 1])
    context = {"name": name, "captions": page[:PAGE], "after": page[PAGE - 1].image_id if len(page) > PAGE else ""}
    return render(request, "retrieval/captions/set.html", context)


@researcher_only
def start(request: HttpRequest, task: str) -> HttpResponse:
    title, form_class, queue = TASKS[task]
    form = form_class(request.POST or None, request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        try:
            return redirect(queue(user_of(request), **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    captioners = [CLIPCAP + model.name for model in ClipCapModel.objects.all() if model.ready]
    return render(request, "retrieval/captions/start.html", {"title": title, "form": form, "captioners": captioners})


@require_POST
@researcher_only
@deletes
def delete(request: HttpRequest) -> HttpResponse:
    if "model" not in request.POST:
        return redirect(starting.queue_removal(Deleter.of(request), request.POST.get("set", "")))
    starting.delete_clipcap(get_object_or_404(ClipCapModel, name=request.POST["model"]), Deleter.of(request))
    return redirect("captions:list")


@require_POST
def draft(request: HttpRequest, sha256: str) -> HttpResponse:
    image = get_object_or_404(Image, pk=sha256)
    draft_alt(image)
    return redirect(image)
