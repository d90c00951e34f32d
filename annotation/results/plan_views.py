from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation.campaigns.queries import campaigns_of
from annotation.results.plan_forms import StudyPlanForm, pilots
from annotation.results.selection import FILTERS
from annotation.results.wording import question_label
from annotation.tasks.questions import parse_questions
from enrich_site.access import user_of
from enrich_site.errors import InputError


@require_safe
def plan_page(request: HttpRequest) -> HttpResponse:
    context = _plan_context(request, request.GET, _pilot_filters(request.GET))
    return render(request, "annotation/results/plan.html", context)


def _pilot_filters(query: QueryDict) -> dict[str, list[str]]:
    """The filters of the results page that opened the planner, until another pilot is chosen."""
    pilot = query.get("plan-pilot", query.get("pilot"))
    if not pilot or query.get("filtered-pilot", pilot) != pilot:
        return {}
    return {name: query.getlist(name) for name in FILTERS if name in query}


def _plan_context(request: HttpRequest, data: QueryDict, filters: dict[str, list[str]]) -> dict[str, Any]:
    from annotation.results.planner import make_plan

    visible = campaigns_of(user_of(request))
    given = {name: data.get(f"plan-{name}", data.get(name)) for name in StudyPlanForm.base_fields}
    campaigns = pilots(visible)
    pilot = campaigns.get(given["pilot"] or "")
    keys = []
    if pilot:
        keys = [question.key for question in parse_questions(pilot.questions) if question.scored]
    if given["question"] not in keys:  # It may be left over from another pilot.
        given["question"] = ""
    form = StudyPlanForm(given)
    form.offer_pilots(campaigns)
    form.fields["question"].widget = forms.Select(choices=[(key, question_label(key)) for key in keys])
    context: dict[str, Any] = {"form": form, "pilot": pilot}
    context["filters"] = [(name, FILTERS[name].title, values) for name, values in filters.items()]
    try:
        context["plan"] = make_plan(form, visible, filters)
    except InputError as error:
        context["problem"] = str(error)
    return context
