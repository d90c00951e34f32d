from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from enrich_site.access import user_of
from enrich_site.jobs import queue
from enrich_site.models import Job


def _job(request: HttpRequest, pk: int) -> Job:
    return get_object_or_404(queue.jobs_of(user_of(request)), pk=pk)


def job_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(queue.jobs_of(user_of(request)), 25).get_page(request.GET.get("page"))
    return render(request, "site/jobs.html", {"page": page})


def job_detail(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "site/job.html", {"job": _job(request, pk)})


def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    """What `partials/job.html` polls. When the job ends, its own page moves on and other pages reload."""
    job = _job(request, pk)
    if job.is_active:
        return render(request, "partials/job_progress.html", {"job": job})
    result = job.result or {}
    if "follow" in request.GET and result.get("url") and not result.get("notes"):
        if result.get("message"):
            messages.success(request, result["message"])
        return HttpResponseClientRedirect(result["url"])
    return HttpResponseClientRefresh()


def job_form(request: HttpRequest, pk: int) -> HttpResponse:
    """What was entered to start the job, from which `forms.js` fills the form in again."""
    job = _job(request, pk)
    if not job.form:
        raise Http404
    return JsonResponse(job.form)


@require_POST
def job_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    job = _job(request, pk)
    queue.cancel(job)
    return redirect(job)


@require_POST
def job_retry(request: HttpRequest, pk: int) -> HttpResponse:
    job = _job(request, pk)
    queue.retry(job)
    return redirect(job)
