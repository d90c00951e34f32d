"""A campaign's page that is out of date changes nothing, and "Create and launch" waits for the items."""

import pytest
from lxml import html

from annotation.campaigns.editing import create_campaign, update_campaign
from annotation.kinds import sections
from annotation.models.campaigns import Campaign
from enrich_site.jobs import queue
from enrich_site.models import Job
from tests.factories.campaigns import submit

QUESTIONS = "/campaigns/pilot/wording/questions/"
NEW = "/campaigns/new/rating/"


@pytest.fixture
def draft(researcher, runs):
    return create_campaign(researcher, "Pilot", runs=runs)


def form_in(response):
    form = html.fromstring(response.text).xpath("//main//form[@method='post']")[0]
    return {name: value.removeprefix("\n") for name, value in form.form_values()}


def questions():
    return Campaign.objects.get().questions


def test_an_older_tab_is_refused_and_then_keeps_every_question_under_its_key(researcher_client, draft):
    original = questions()
    older = form_in(researcher_client.get(QUESTIONS))
    added = {f"form-{len(original)}-text": "Is it pretty?", f"form-{len(original)}-kind": "text"}
    submit(researcher_client, QUESTIONS, **{"form-1-DELETE": "on"}, **added)
    meanwhile = questions()

    refused = researcher_client.post(QUESTIONS, older | {"form-2-text": "Reworded?"})
    assert refused.status_code == 409
    assert questions() == meanwhile

    researcher_client.post(QUESTIONS, form_in(refused))
    saved = questions()
    assert [each["key"] for each in saved] == [*(each["key"] for each in original), "is_it_pretty"]
    assert saved[1]["text"] == original[1]["text"]
    assert saved[2] == original[2] | {"text": "Reworded?"}
    assert saved[3:-1] == original[3:]


def test_a_change_to_another_part_is_no_conflict(researcher_client, researcher, draft):
    page = form_in(researcher_client.get(QUESTIONS))
    update_campaign(draft, researcher, guidelines="Look closely.", name="Renamed")

    assert researcher_client.post(QUESTIONS, page | {"form-0-text": "Reworded?"}).status_code == 302


def test_a_mistake_in_a_stale_form_does_not_make_it_fresh(researcher_client, researcher, draft):
    path = "/campaigns/pilot/settings/"
    mistaken = researcher_client.post(path, form_in(researcher_client.get(path)) | {"name": ""})
    update_campaign(draft, researcher, currency="EUR")

    assert researcher_client.post(path, form_in(mistaken) | {"name": "Mended"}).status_code == 409


def test_a_drafts_settings_are_not_called_saved_once_it_is_launched(researcher_client, draft):
    path = "/campaigns/pilot/settings/"
    page = form_in(researcher_client.get(path))
    submit(researcher_client, "/campaigns/pilot/", "Launch")

    assert researcher_client.post(path, page | {"raters_per_item": "9"}).status_code == 409


def test_launching_freezes_only_wording_that_the_page_knew(researcher_client, researcher, draft):
    page = form_in(researcher_client.get("/campaigns/pilot/"))
    update_campaign(draft, researcher, guidelines="Half written")

    reply = researcher_client.post("/campaigns/pilot/act/", page | {"action": "launch"}, follow=True)

    assert "changed after you opened the page" in reply.text
    assert Campaign.objects.get().state == "draft"


@pytest.fixture
def large(monkeypatch, runs):
    monkeypatch.setattr(sections, "FEW_SECTIONS", 1)


def test_a_large_campaign_launches_when_its_items_are_ready(researcher_client, large, run_jobs):
    page = submit(researcher_client, NEW, "Create and launch", name="Pilot")
    assert "Preparing and launching" in page.text
    assert Campaign.objects.get().state == "draft"

    run_jobs()

    campaign = Campaign.objects.get()
    assert (campaign.state, campaign.items.count()) == ("open", 3)


def test_a_large_campaign_that_cannot_launch_says_why(researcher_client, large, run_jobs):
    submit(researcher_client, NEW, "Create and launch", name="Pilot", recruitment="prolific")
    run_jobs()

    page = researcher_client.get("/campaigns/pilot/")

    assert "was not launched" in page.text
    assert "Prolific study" in page.text
    assert Campaign.objects.get().items_ready


@pytest.mark.parametrize("second_thought", ["cancel", "redesign"])
def test_a_second_thought_stops_the_launch(researcher_client, researcher, large, run_jobs, second_thought):
    submit(researcher_client, NEW, "Create and launch", name="Pilot")
    if second_thought == "cancel":
        queue.cancel(Job.objects.get())
    else:
        update_campaign(Campaign.objects.get(), researcher, section_sample=2)

    run_jobs()

    assert Campaign.objects.get().state == "draft"
