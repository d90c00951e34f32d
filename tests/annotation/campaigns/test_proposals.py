"""The design that the form, the API and the command propose, and the places that follow from it."""

import csv
import io

import pytest
from django.core.management import call_command

from annotation.campaigns import states
from annotation.campaigns.dashboard import dashboard
from annotation.campaigns.editing import copy_campaign, create_campaign
from annotation.models.campaigns import Campaign
from annotation.rating import allocation
from annotation.rating.short_protocol import RELEVANT_SHARE
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.campaigns import submit
from tests.factories.rater import make_participant
from tests.factories.runs import make_run

NEW = "/campaigns/new/rating/"


@pytest.fixture
def many(db):
    """Two runs on 30 sections, which chose the same one picture for each."""
    book = make_book(sections=30, subsections=1, paragraphs=1, figures=0)
    entries = make_entries(1)
    return [make_run(book, method, entries).pk for method in ("local", "joint")]


def plan(api, runs, **query):
    return api.get("/api/plan/", {"runs": ",".join(map(str, runs)), **query})


def test_the_form_the_api_and_the_command_propose_one_design(researcher_client, api, many):
    proposal = plan(api, many, difference=0.35).json()["proposal"]
    printed = io.StringIO()
    call_command("plan_study", runs=f"{many[0]},{many[1]}", difference=0.35, stdout=printed, stderr=io.StringIO())
    submit(researcher_client, NEW, name="Planned", **{"plan-difference": 0.35})

    campaign = Campaign.objects.get()
    [row] = csv.DictReader(io.StringIO(printed.getvalue()))
    sections = proposal["section_sample"]
    assert 10 < sections < 30 and proposal["reaches_goal"] and 0.8 <= proposal["power"] < 0.82
    assert (int(row["section_sample"]), float(row["cost"])) == (sections, proposal["cost"])
    assert (campaign.items.count(), campaign.raters_per_item, campaign.overlap) == (sections, 1, proposal["overlap"])
    assert dashboard(campaign).people_needed == proposal["raters"] == sections + campaign.overlap


def test_saving_a_draft_again_keeps_its_proposed_numbers(researcher_client, many):
    submit(researcher_client, NEW, name="Planned", **{"plan-difference": 0.35})
    before = Campaign.objects.values().get()
    submit(researcher_client, "/campaigns/planned/settings/")
    assert Campaign.objects.values().get() == before


def test_shared_pictures_are_counted_once_in_the_short_protocol(api, many):
    short = plan(api, many).json()["proposal"]
    paper = plan(api, many, protocol="paper").json()["proposal"]
    # Relevance, type and usefulness, and relevance to the section if that does not follow.
    assert short["answers"] == round(short["raters"] * (4 - RELEVANT_SHARE))
    assert paper["answers"] == paper["raters"] * 2 * 6
    assert short["reading_minutes"] == paper["reading_minutes"] == round(short["raters"] * 18 / 220)


def test_a_budget_is_kept_and_sets_the_pay(researcher_client, api, many):
    proposal = plan(api, many, budget=20, fee=25).json()["proposal"]
    submit(researcher_client, NEW, name="Planned", goal="budget", **{"plan-budget": 20, "plan-fee": 25})
    assert 19 < dashboard(Campaign.objects.get()).cost * 1.25 == pytest.approx(proposal["cost"])
    assert proposal["cost"] <= 20


def test_sections_that_the_researcher_chose_are_kept(researcher_client, many):
    submit(
        researcher_client, NEW, name="Planned", section_mode="sample", section_sample=14, **{"plan-difference": 0.35}
    )
    campaign = Campaign.objects.get()
    assert (campaign.items.count(), campaign.raters_per_item > 1) == (14, True)


def test_the_researcher_can_set_the_numbers_herself(researcher_client, many):
    submit(researcher_client, NEW, name="Mine", goal="own", raters_per_item=3, overlap=2, protocol="paper")
    campaign = Campaign.objects.get()
    assert (campaign.protocol, dashboard(campaign).places) == ("paper", 92)


def test_too_few_sections_are_named_plainly(researcher_client, api, many):
    proposal = plan(api, many, difference=0.1).json()["proposal"]
    assert not proposal["reaches_goal"] and proposal["smallest_difference"] > 0.1
    assert proposal["advice"].startswith("Too few sections to find a gap of 0.1: these runs have 30")
    assert "nothing to compare" in plan(api, many[:1]).json()["proposal"]["advice"]
    assert "at least 5, and you chose 3" in plan(api, many, sections=3).json()["proposal"]["advice"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"runs": "1;2"}, "with commas"),
        ({"runs": "999999"}, "no run 999999"),
        ({"runs": "", "budget": 100}, "name the runs"),
        ({"budget": 1}, "too little for a verdict"),
        ({"budget": "nan"}, "Enter a number"),
        ({"sections": 4, "budget": 100}, "set the numbers yourself"),
        ({"sections": 31}, "only 30 usable sections"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(api, many, query, message):
    response = api.get("/api/plan/", {"runs": f"{many[0]},{many[1]}"} | query)
    assert response.status_code == 400 and message in response.text


def test_the_overlap_is_a_random_part_of_the_sections_and_every_place_is_handed_out(researcher, many):
    original = create_campaign(researcher, "Overlap", runs=many, section_sample=8, raters_per_item=1, overlap=3)
    campaign = copy_campaign(original, researcher)
    states.launch(campaign)

    tasks = [allocation.claim(make_participant(campaign)) for _ in range(12)]

    seats = [(task.item.position, task.seat) for task in tasks[:11]]
    assert seats == [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0)]
    assert tasks[11] is None
    passages = list(campaign.items.order_by("position").values_list("passage", flat=True))
    assert passages != sorted(passages)
    invited = allocation.claim(make_participant(campaign, external_id="Ada"))
    assert (invited.item.position, invited.seat, invited.extra) == (0, 2, True)


def test_stopping_needs_a_primary_comparison(api, runs):
    response = api.post("/api/campaigns/", {"name": "Stop", "runs": runs, "stop_when_settled": True}, format="json")
    assert response.status_code == 400 and "needs a primary comparison" in response.text
