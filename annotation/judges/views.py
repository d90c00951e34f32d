"""The pages of model judges. Those with statistics import them late, as the results pages do."""

from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from annotation.campaigns.queries import campaign_or_404
from annotation.judges import addresses, export, operations
from annotation.judges.forms import AddressForm, AnswersForm, JudgeForm, KeyForm
from annotation.judges.jobs import jobs_of_judge
from annotation.judges.sections import reserve_of
from annotation.judges.sheet import sheet_members
from annotation.judges.status import status_of
from annotation.models.campaigns import Campaign
from annotation.models.judges import AllowedAddress, Judge
from annotation.results.views import open_study
from enrich_site.access import owner_only, user_of
from enrich_site.downloads import attachment, zip_chunks
from enrich_site.errors import InputError
from enrich_site.jobs.queue import jobs_of
from enrich_site.versions import Version

CSV = "text/csv; charset=utf-8"


@owner_only
def allowed_addresses(request: HttpRequest) -> HttpResponse:
    if "remove" in request.POST:
        AllowedAddress.objects.filter(url=request.POST["remove"]).delete()
        messages.success(request, "Removed. Nothing more is sent there.")
        return redirect("judges:addresses")
    form = AddressForm(request.POST or None)
    if form.is_valid():
        try:
            allowed = addresses.allow(form.cleaned_data["url"])
        except InputError as error:
            form.add_error("url", str(error))
        else:
            messages.success(request, f"Researchers can add judges at {allowed}.")
            return redirect("judges:addresses")
    return render(request, "annotation/judges/addresses.html", {"form": form, "urls": addresses.allowed_urls()})


def judge_list(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    reserve = reserve_of(campaign)
    form = JudgeForm(request.POST or None, reserve)
    if form.is_valid():
        try:
            return redirect(operations.add_judge(campaign, user_of(request), **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "campaign": campaign,
        "judges": [(judge, status_of(judge)) for judge in campaign.judges.order_by("pk")],
        "problem": operations.why_no_judges(campaign),
        "reserve": reserve,
        "form": form,
    }
    return render(request, "annotation/judges/list.html", context)


def detail(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    judge = judge_or_404(request, slug, pk)
    version = Version(request, judge, lambda row: row.api_token)
    if request.method == "POST":
        try:
            return _act(request, judge, version)
        except InputError as error:
            messages.error(request, str(error))
    job = jobs_of_judge(judge).last()
    context = {
        "campaign": judge.campaign,
        "judge": judge,
        "status": status_of(judge),
        "is_allowed": judge.address in addresses.allowed_urls(),
        "job": job,
        "may_see_job": job and jobs_of(user_of(request)).filter(pk=job.pk).exists(),
        "version": version,
        "key_form": KeyForm(),
        "answers_form": AnswersForm(),
    }
    return render(request, "annotation/judges/detail.html", context, status=version.status)


def _act(request: HttpRequest, judge: Judge, version: Version) -> HttpResponse:
    match request.POST.get("action"):
        case "start":
            operations.start(judge, user_of(request))
        case "upload":
            given = _cleaned(AnswersForm(request.POST, request.FILES))
            operations.upload_answers(judge, user_of(request), **given)
        case "key":
            with version.held():
                operations.set_key(judge, **_cleaned(KeyForm(request.POST)))
            messages.success(request, "The key is saved." if judge.api_token else "The key is forgotten.")
        case "delete":
            operations.delete_judge(judge)
            messages.success(request, f"Deleted the judge “{judge.name}”.")
            return redirect("judges:list", judge.campaign.slug)
        case _:
            raise InputError("That is not something this page can do.")
    return redirect(judge)


def _cleaned(form: Form) -> dict[str, Any]:
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


def judge_or_404(request: HttpRequest | Request, slug: str, pk: int) -> Judge:
    return get_object_or_404(campaign_or_404(request, slug).judges, pk=pk)


@require_safe
def questions(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    return questions_response(judge_or_404(request, slug, pk))


def questions_response(judge: Judge) -> HttpResponseBase:
    operations.check_ready(judge)
    return attachment(f"judge-{judge.pk}-questions.zip", zip_chunks(sheet_members(judge)), "application/zip")


@require_safe
def answers(request: HttpRequest, slug: str) -> HttpResponseBase:
    return answers_response(campaign_or_404(request, slug))


def answers_response(campaign: Campaign) -> HttpResponseBase:
    return attachment(f"{campaign.slug}-{export.FILE_NAME}", export.answer_lines(campaign), CSV)


@require_safe
def results_part(request: HttpRequest, slug: str) -> HttpResponse:
    from annotation.judges.results import part_context

    return render(request, "annotation/judges/_results.html", part_context(open_study(request, slug)))


@require_safe
def table_file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    from annotation.judges import results

    return attachment(f"{slug}-{name}.csv", results.table_file(open_study(request, slug), name), CSV)
