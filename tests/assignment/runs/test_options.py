from dataclasses import asdict

from django.core.management import load_command_class

from assignment.runs.forms import RunPlanForm
from assignment.runs.jobs import make_runs
from assignment.runs.plan import OPTIONS, Plan
from assignment.runs.serializers import PlanSerializer
from enrich_site.progress import SILENT
from retrieval.encoders.registry import encoder_choices
from retrieval.models.refits import Refit
from tests.factories.bank import make_entries
from tests.factories.books import make_book


def every_option():
    encoder, _ = encoder_choices()[0]
    return {
        "systems": ["joint"],
        "sections": ["1.2"],
        "budget": "fixed",
        "per_subsection": 2,
        "about": None,
        "unit": "paragraph",
        "scope": "book",
        "beta": 0.5,
        "tau": 0.25,
        "collections": ["photos"],
        "caption_set": "",
        "encoder": encoder,
        "quick": True,
        "ranker": "ours",
    }


def test_the_page_the_api_and_the_command_make_the_same_plan(db, tiny_models):
    make_entries(1)
    Refit.objects.create(name="ours", kind="ranker", weights={}, effect={"gain": 1})
    values = every_option()
    assert set(values) == set(OPTIONS)

    form = RunPlanForm(make_book(), values)
    assert form.is_valid(), form.errors
    assert asdict(form.plan()) == values

    serializer = PlanSerializer(
        data={name: value for name, value in values.items() if name not in ("encoder", "about")}
    )
    assert serializer.is_valid(), serializer.errors
    assert asdict(Plan(encoder=values["encoder"], **serializer.validated_data)) == values

    arguments = "cells --section 1.2 --budget fixed --per-subsection 2 --unit paragraph --scope book --beta 0.5"
    arguments += f" --tau 0.25 --collection photos --caption-set= --encoder={values['encoder']} --quick --ranker ours"
    parser = load_command_class("assignment", "assign").create_parser("enrich", "assign")
    parsed = vars(parser.parse_args(arguments.split()))
    given = {name: parsed[name] for name in OPTIONS if name != "systems"}
    assert asdict(Plan(systems=["joint"], **given)) == values


def test_a_plan_that_an_earlier_release_queued_still_runs(db, tiny_models, researcher):
    make_entries(4)
    stored = {
        "systems": ["gold", "enrich"],
        "sections": [],
        "budget": "",
        "per_subsection": None,
        "unit": "subsection",
        "scope": "section",
        "beta": None,
        "tau": None,
        "collections": [],
        "caption_set": "original",
        "encoder": "",
        "quick": False,
    }
    result = make_runs(SILENT, book_id=make_book().pk, user_id=researcher.pk, plan=stored)
    assert result.message == "Made Gold; Enrich."
