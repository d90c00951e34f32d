import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.models.campaigns import ProlificStudy
from annotation.models.participants import Check, Participant, Task
from annotation.rater_pages import entry
from annotation.tasks.kind import default_settings
from tests.factories.rater import Visitor, at_work, pair_campaign, rating_campaign

pytestmark = pytest.mark.django_db
ROLE = {"key": "role", "text": "What do you do?", "choices": ["teach", "study"]}
CHECK = {"key": "c", "text": "Pick a", "choices": ["a", "b"], "correct": ["a"]}
PERSON, STUDY, SESSION = "a" * 24, "b" * 24, "c" * 24


def started(campaign):
    visitor = Visitor(campaign.entry_path)
    visitor.send()
    return visitor


def test_consent_and_questionnaire_are_stored_and_new_wording_is_asked_about_again():
    campaign = pair_campaign(texts=["One.", "Two."], questionnaire=[ROLE])
    campaign.set_consent("May we?")
    visitor = started(campaign)
    visitor.send({"agree": ""})
    assert visitor.send().status_code == 400
    visitor.send({"q.role": "teach"})
    visitor.send()
    first = visitor.participant
    assert (first.consent_version, first.questionnaire, visitor.heading) == (1, {"role": "teach"}, "Pair 1 of 2")

    campaign.set_consent("May we really?")
    visitor.answer()
    visitor.send({"agree": "", "version": 1})
    assert "May we really?" in visitor.text
    visitor.send({"agree": ""})
    assert (visitor.participant.consent_version, visitor.heading) == (2, "Pair 2 of 2")
    assert visitor.participant.earlier_consents == [{"version": 1, "at": first.consented_at.isoformat()}]


def test_declining_gives_its_own_code_and_can_be_undone():
    campaign = pair_campaign(raters_per_item=1, guidelines="")
    campaign.set_consent("May we?")
    visitor = started(campaign)
    visitor.send({"decline": ""})
    assert campaign.no_consent_code in visitor.text
    assert (campaign.items.get().open_places, Task.objects.count()) == (1, 0)

    visitor.send({"reconsider": ""})
    assert (visitor.heading, visitor.participant.code) == ("Before you take part", "")
    visitor.send({"agree": ""})
    visitor.answer()
    assert (visitor.participant.code, campaign.answers.counted().count()) == (campaign.completion_code, 1)


def test_an_old_tab_says_that_it_changed_neither_consent_nor_questionnaire():
    campaign = pair_campaign(questionnaire=[ROLE])
    campaign.set_consent("May we?")
    visitor = started(campaign)
    old_consent = Visitor(visitor.path)
    visitor.send({"agree": ""})
    old_questionnaire = Visitor(visitor.path)
    visitor.send({"q.role": "teach"})

    assert old_consent.send({"decline": ""}).status_code == 409
    assert old_questionnaire.send({"q.role": "study"}).status_code == 409
    assert old_questionnaire.send({"q.role": "teach"}).status_code == 200
    person = visitor.participant
    assert (person.state, person.step, person.questionnaire) == ("active", "guidelines", {"role": "teach"})


def test_no_step_can_be_skipped():
    campaign = pair_campaign(comprehension=[CHECK])
    visitor = started(campaign)
    visitor.send({"step": "comprehension", "attempt": 1, "q.c": "a"})
    page = {"page": f"{Task.objects.get().pk}.1", "0.highlight": "nothing"}
    assert visitor.client.post(f"{visitor.path}submit/", page).status_code == 400
    assert visitor.heading == "How it works"


def test_the_comprehension_check_allows_two_tries_however_often_it_is_reloaded():
    campaign = pair_campaign(comprehension=[CHECK], guidelines="")
    visitor = started(campaign)
    visitor.send({"q.c": "b"})
    visitor.send({"q.c": "b", "attempt": 1})
    visitor = Visitor(visitor.path)
    assert "one try left" in visitor.text

    visitor.send({"q.c": "b"})
    visitor.client.post(visitor.path, {"step": "comprehension", "attempt": 3, "q.c": "a"})
    visitor.open()
    assert campaign.screen_out_code in visitor.text
    assert campaign.completion_code not in visitor.text
    assert (Check.objects.count(), campaign.items.get().open_places) == (2, 3)


def test_a_right_second_try_leads_to_the_work():
    visitor = started(pair_campaign(comprehension=[CHECK], guidelines=""))
    visitor.send({"q.c": "b"})
    visitor.send({"q.c": "a"})
    assert visitor.heading == "Pair 1 of 1"


@pytest.mark.parametrize(("spans", "heading"), [("50-66,81-96", "Well done"), ("0-8", "Compare your answer with ours")])
def test_practice_gives_feedback_and_stores_no_answer(spans, heading):
    practice = default_settings("highlighting")["practice"]
    campaign = pair_campaign(practice=practice, guidelines="")
    visitor = started(campaign)
    visitor.send({"spans": spans})
    assert (visitor.heading, visitor.page.xpath("//dd[2]/mark/text()")) == (heading, practice["marked"])
    visitor.send({"done": ""})
    assert (visitor.heading, campaign.answers.count()) == ("Pair 1 of 1", 0)


def test_an_open_link_takes_a_place_only_on_start_and_only_once():
    campaign = pair_campaign(guidelines="")
    visitor = Visitor(campaign.entry_path)
    form = visitor.hidden
    assert not Participant.objects.exists()
    visitor.send()
    Client().post(campaign.entry_path, form)  # The first click's cookie had not arrived yet.
    visitor.open(campaign.entry_path)
    assert (Participant.objects.count(), Task.objects.count(), visitor.heading) == (1, 1, "Pair 1 of 1")


def test_new_raters_from_one_address_are_limited(monkeypatch):
    monkeypatch.setattr(entry, "NEW_RATERS_PER_HOUR", 2)
    campaign = pair_campaign(raters_per_item=9)
    addresses = ["127.0.0.1"] * 3 + ["127.0.0.2"]
    replies = [Client(REMOTE_ADDR=address).post(campaign.entry_path) for address in addresses]
    assert [reply.status_code for reply in replies] == [302, 302, 429, 302]


@pytest.mark.parametrize("state", ["draft", "paused", "closed"])
def test_only_an_open_campaign_admits_anyone(state, client):
    campaign = pair_campaign(state=state)
    invited = campaign.participants.create(state="invited", external_id="Ann")
    for path in (campaign.entry_path, invited.path):
        assert "This study" in client.post(path, follow=True).text
    assert (Participant.objects.get().state, Task.objects.count()) == ("invited", 0)


def test_an_invitation_works_where_the_campaigns_link_does_not(client):
    campaign = pair_campaign(recruitment="invitation", guidelines="")
    assert client.post(campaign.entry_path).status_code == 403
    visitor = Visitor(campaign.participants.create(state="invited", external_id="Ann").path)
    assert not Task.objects.exists()
    visitor.send()
    assert visitor.heading == "Pair 1 of 1"


def test_without_a_limit_a_rater_can_finish_at_any_task():
    campaign = pair_campaign(texts=["One.", "Two."], items_per_rater=0)
    visitor = at_work(campaign)
    visitor.answer()
    assert campaign.completion_code in visitor.client.post(visitor.path, {"stop": ""}, follow=True).text
    assert campaign.items.get(position=1).open_places == 3


def test_a_prolific_id_alone_does_not_open_someones_work(client):
    campaign = pair_campaign(recruitment="prolific", guidelines="")
    ProlificStudy.objects.create(campaign=campaign, study_id=STUDY)
    link = f"{campaign.entry_path}?PROLIFIC_PID={PERSON}&STUDY_ID={STUDY}&SESSION_ID={SESSION}"
    visitor = Visitor(link)
    assert client.get(link.replace(SESSION, "d" * 24)).status_code == 403
    assert client.get(link.replace(STUDY, "d" * 24)).status_code == 403
    campaign.participants.create(state="invited", external_id="Ann")
    assert client.get(link.replace(PERSON, "Ann").replace(SESSION, "")).status_code == 403
    visitor.answer()
    assert visitor.response["Refresh"].endswith(f"/submissions/complete?cc={campaign.completion_code}")


def test_the_preview_goes_through_every_step_and_writes_nothing(researcher, researcher_client, outsider_client):
    settings = default_settings("rating") | {"protocol": "paper"}
    campaign = rating_campaign(researcher=researcher, state="draft", questionnaire=[ROLE], **settings)
    campaign.set_consent("May we?")
    path = reverse("rating:preview", args=[campaign.slug])
    right = {f"q.{check['key']}": check["correct"] for check in campaign.comprehension}

    with CaptureQueriesContext(connection) as captured:
        visitor = Visitor(path, researcher_client)
        for fields in ({}, {"agree": ""}, {"q.role": "teach"}, {}, {}, {"done": ""}, right):
            visitor.send(fields)
        for number in (1, 2, 3, 4):
            assert visitor.heading == f"Set {number} of 4"
            visitor.answer()

    assert campaign.completion_code in visitor.text
    assert all(query["sql"].startswith("SELECT") for query in captured)
    assert outsider_client.get(path).status_code == 404
