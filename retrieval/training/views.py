from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from enrich_site.access import researcher_only, user_of
from enrich_site.errors import InputError
from enrich_site.jobs.queue import jobs_of
from enrich_site.ownership import may_delete
from retrieval.models.refits import Refit
from retrieval.models.training import Training
from retrieval.training.deleting import delete_training
from retrieval.training.forms import ILLUSTRATED_BOOKS, TrainingForm
from retrieval.training.jobs import queue_training
from retrieval.training.verdicts import overall_verdict, training_verdict


@researcher_only
def training_list(request: HttpRequest) -> HttpResponse:
    trainings = Training.objects.select_related("job").defer("curve", "pictures")
    page = Paginator(trainings, 25).get_page(request.GET.get("page"))
    refits = Refit.objects.shown_to(user_of(request))
    context = {
        "page": page,
        "illustrated_books": ILLUSTRATED_BOOKS.all().count(),
        "refits": refits,
        "verdict": overall_verdict(refits, trainings),
    }
    return render(request, "retrieval/training/list.html", context)


@researcher_only
def new(request: HttpRequest) -> HttpResponse:
    form = TrainingForm(request.POST or None, label_suffix="")
    if form.is_valid():
        try:
            return redirect(queue_training(user_of(request), **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "retrieval/training/new.html", {"form": form})


@researcher_only
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    training = get_object_or_404(Training, pk=pk)
    user = user_of(request)
    job = None  # Only its owner sees a job's progress.
    if training.job_id:
        job = jobs_of(user).filter(pk=training.job_id).first()
    effect = [(_metric_label(row["metric"]), row) for row in training.effect]
    context = {
        "training": training,
        "job": job,
        "effect": effect,
        "verdict": training_verdict(training),
        "may_delete": may_delete(user, training.created_by_id),
    }
    return render(request, "retrieval/training/detail.html", context)


def _metric_label(metric: str) -> str:
    if metric == "gold_rank":
        return "Mean gold rank"
    return metric.replace("_at_", "@").upper()


@researcher_only
def loss(request: HttpRequest, pk: int, file_type: str) -> HttpResponse:
    from enrich_site.plots import new_figure, plot_response  # imports matplotlib

    curve = get_object_or_404(Training, pk=pk).curve
    if not curve:
        raise Http404
    figure = new_figure()
    axes = figure.subplots()
    steps, losses = zip(*curve, strict=True)
    axes.plot(steps, losses, marker="." if len(curve) < 30 else "")
    axes.set(xlabel="Step", ylabel="Contrastive loss")
    return plot_response(figure, "loss", file_type)


@researcher_only
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    delete_training(get_object_or_404(Training, pk=pk), user_of(request))
    messages.success(request, "The training is deleted, and its checkpoint is being removed.")
    return redirect("training:list")
