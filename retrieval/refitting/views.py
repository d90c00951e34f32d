from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from enrich_site.access import researcher_only, user_of
from enrich_site.errors import InputError
from enrich_site.jobs.queue import jobs_of
from enrich_site.ownership import may_delete
from retrieval.models.refits import Refit
from retrieval.refitting.creating import delete_refit, queue_refit
from retrieval.refitting.forms import RefitForm


@researcher_only
def new(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = RefitForm(user, request.POST or None)
    if form.is_valid():
        try:
            return redirect(queue_refit(user, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "retrieval/refitting/new.html", {"form": form})


@researcher_only
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    refit = get_object_or_404(Refit.objects.shown_to(user), pk=pk)
    source = refit.source
    is_reader = source is not None and source.readers.filter(pk=user.pk).exists()
    context = {
        "refit": refit,
        "source": source if is_reader else None,  # Even a campaign's name is private.
        "job": jobs_of(user).filter(pk=refit.job_id).first() if refit.job_id else None,
        "may_delete": may_delete(user, refit.created_by_id),
    }
    return render(request, "retrieval/refitting/detail.html", context)


@researcher_only
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    delete_refit(get_object_or_404(Refit.objects.shown_to(user), pk=pk), user)
    messages.success(request, "The refit is deleted.")
    return redirect("training:list")
