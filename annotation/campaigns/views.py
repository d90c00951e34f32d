"""Pages for making a campaign and running it."""

from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.campaigns import editing, people, states
from annotation.campaigns.dashboard import dashboard, reported_pictures
from annotation.campaigns.forms import DraftForm, SettingsForm, form_for
from annotation.campaigns.jobs import preparing_job, why_not_launched
from annotation.campaigns.own_wording import parts_shown_as_written
from annotation.campaigns.pairs_file import pairs_file_notes
from annotation.campaigns.queries import campaign_or_404, campaigns_of
from annotation.campaigns.replies import reported
from annotation.models.campaigns import Campaign
from annotation.tasks.kind import all_kinds
from enrich_site.access import researcher_only, user_of
from enrich_site.errors import InputError
from enrich_site.links import public_link
from enrich_site.models import User
from enrich_site.versions import StaleError, Version

ITEM_LABEL = ("passage__book", "passage__key", "passage__title", "passage__text")


def campaign_list(request: HttpRequest) -> HttpResponse:
    campaigns = campaigns_of(user_of(request)).annotate(
        raters=Count("participants", filter=Q(participants__pages_done__gt=0)),
        task_count=Sum("participants__tasks_done", default=0),
    )
    page = Paginator(campaigns, 50).get_page(request.GET.get("page"))
    return render(request, "annotation/campaigns/list.html", {"page": page, "kinds": all_kinds()})


@researcher_only
def new(request: HttpRequest, kind: str) -> HttpResponse:
    task_kind = all_kinds().get(kind)
    if task_kind is None:
        raise Http404
    user = user_of(request)
    design = task_kind.suggested_design(request.GET)
    blank = Campaign(kind=kind, design=asdict(design), **task_kind.default_settings())
    form = form_for(blank, user, request.POST or None, request.FILES or None)
    if "HX-Target" in request.headers:
        return _panel(request, form)

    launch = "launch" in request.POST
    if form.is_valid():
        try:
            campaign = editing.create_campaign(user, kind=kind, launch_later=launch, **form.values())
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if launch and campaign.items_ready:
                with reported(request):
                    states.launch(campaign)
            return redirect(campaign)
    return render(request, "annotation/campaigns/new.html", {"form": form, "campaign": blank})


def _panel(request: HttpRequest, form: SettingsForm) -> HttpResponse:
    """A part of the form that follows other fields, drawn again for htmx. It saves nothing."""
    name = request.headers["HX-Target"]
    if name not in form.panels:  # The campaign was launched since the page was opened.
        return HttpResponse(status=204)
    return render(request, form.panels[name], {"form": form})


def edit(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    user = user_of(request)
    form = form_for(campaign, user, request.POST or None, request.FILES or None)
    if "HX-Target" in request.headers:
        return _panel(request, form)

    version = Version(request, campaign, _settings_shown)
    try:
        version.check()
        if form.is_valid():
            editing.update_campaign(campaign, user, version, **form.values())
            messages.success(request, "Saved.")
            return redirect(campaign)
    except StaleError:
        campaign.refresh_from_db()
    except InputError as error:
        form.add_error(None, str(error))
        campaign.refresh_from_db()
    context = {"form": form, "campaign": campaign, "version": version}
    return render(request, "annotation/campaigns/edit.html", context, status=version.status)


def _settings_shown(campaign: Campaign) -> list[object]:
    fields = (*DraftForm.Meta.fields, "design", "primary_comparison")
    values = [getattr(campaign, field) for field in fields]
    return [campaign.state == Campaign.State.DRAFT, *values]


def _overview_shown(campaign: Campaign) -> list[object]:
    """Its state and, for a draft, all that launching would freeze."""
    if campaign.state != Campaign.State.DRAFT:
        return [campaign.state]
    values = [campaign.serializable_value(field) for field in editing.FROZEN_AT_LAUNCH]
    return [campaign.design, *values]


def detail(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    members = list(campaign.researchers.order_by("username"))
    others = User.objects.filter(Q(role=User.Role.RESEARCHER) | Q(is_superuser=True), is_active=True)
    context = {
        "not_ready": campaign.task_kind.why_not_ready(campaign),
        **_progress_context(campaign),
        "link": public_link(request, campaign.entry_path),
        "link_is_local": not settings.PUBLIC_URL,
        "first_items": campaign.items.order_by("position").values(*ITEM_LABEL)[:20],
        "job": preparing_job(campaign),
        "not_launched": why_not_launched(campaign),
        "version": Version(request, campaign, _overview_shown),
        "file_notes": pairs_file_notes(campaign.design.get("pairs_file", "")),
        "as_written": parts_shown_as_written(campaign),
        "researchers": members,
        "colleagues": others.exclude(pk__in=[member.pk for member in members]).order_by("username"),
        "can_delete": states.can_delete(campaign),
        "unequal": len({system.get("pictures") for system in campaign.systems}) > 1,
        "trimmed": any(system.get("left_out") for system in campaign.systems),
    }
    return render(request, "annotation/campaigns/detail.html", context)


def progress(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    if request.GET.get("state", campaign.state) != campaign.state:
        return HttpResponseClientRefresh()
    return render(request, "annotation/campaigns/_progress.html", _progress_context(campaign))


def _progress_context(campaign: Campaign) -> dict[str, Any]:
    latest = campaign.participants.exclude(started_at=None).order_by("-started_at")[:10]
    return {"campaign": campaign, "figures": dashboard(campaign), "raters": latest}


def reports(request: HttpRequest, slug: str) -> HttpResponse:
    pictures = reported_pictures(campaign_or_404(request, slug))
    return render(request, "annotation/campaigns/_reports.html", {"pictures": pictures})


@require_POST
def act(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    action = request.POST.get("action", "")
    with reported(request):
        if action == "copy":
            return redirect(editing.copy_campaign(campaign, user_of(request)))
        Version(request, campaign, _overview_shown).check()
        if action == "delete":
            states.delete_campaign(campaign)
            return redirect("campaigns:list")
        if action not in states.TRANSITIONS:
            raise InputError("That is not something a campaign can do.")
        states.TRANSITIONS[action](campaign)
    return redirect(campaign)


@require_POST
def researchers(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    names = {user.username for user in campaign.researchers.filter(is_active=True) if user.is_researcher}
    names.update(request.POST.getlist("add"))
    names.discard(request.POST.get("remove", ""))
    with reported(request):
        people.set_researchers(campaign, names)
    still_theirs = campaigns_of(user_of(request)).filter(pk=campaign.pk).exists()
    return redirect(campaign if still_theirs else "campaigns:list")
