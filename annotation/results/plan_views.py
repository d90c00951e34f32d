from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation.campaigns.queries import campaigns_of
from annotation.rating.questions import parse_questions
from annotation.results.forms import PlanForm
from annotation.results.wording import question_label
from enrich_site.access import user_of
from enrich_site.errors import InputError


@require_safe
def plan_page(request: HttpRequest) -> HttpResponse:
    return render(request, "annotation/results/plan.html", _plan_context(request, request.GET) | {"standalone": True})


def plan_panel(request: HttpRequest) -> HttpResponse:
    """The planner inside a campaign's form, which posts all of its fields here."""
    return render(request, "annotation/results/_plan.html", _plan_context(request, request.POST or request.GET))


def _plan_context(request: HttpRequest, data: QueryDict) -> dict[str, Any]:
    from annotation.results.planner import make_plan, pilots

    visible = campaigns_of(user_of(request))
    given = {name: data.get(f"plan-{name}", data.get(name)) for name in PlanForm.base_fields}
    campaigns = {campaign.slug: campaign for campaign in pilots(visible)}
    pilot = campaigns.get(given["pilot"] or "")
    keys = [question.key for question in parse_questions(pilot.questions) if question.scored] if pilot else []
    form = PlanForm(given | {"question": given["question"] if given["question"] in keys else ""})
    form.fields["pilot"].widget = forms.Select(choices=[("", "None: assume a spread"), *campaigns.items()])
    form.fields["question"].widget = forms.Select(choices=[(key, question_label(key)) for key in keys])
    try:
        return {"form": form, "pilot": pilot, "plan": make_plan(form, visible)}
    except InputError as error:
        return {"form": form, "pilot": pilot, "problem": str(error)}
