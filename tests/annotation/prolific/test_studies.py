import pytest
from django.test import Client

from annotation.campaigns import people, states
from annotation.models.campaigns import ProlificStudy
from annotation.prolific import studies
from annotation.prolific.client import Prolific
from annotation.prolific.jobs import sync_submissions
from annotation.prolific.visitors import Visit, check_visitor
from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from tests.factories.campaigns import submit
from tests.factories.prolific import TOKEN
from tests.factories.rater import PARAGRAPH, Visitor, make_participant, pair_campaign

PAGE = "/campaigns/pilot/prolific/"
API = "/api/campaigns/pilot/prolific/"


def screening(researcher, pairs=10, **fields):
    values = {"slug": "pilot", "recruitment": "prolific", "items_per_rater": 10, **fields}
    return pair_campaign("screening", [PARAGRAPH] * pairs, researcher=researcher, **values)


@pytest.fixture
def campaign(researcher):
    campaign = screening(researcher)
    studies.connect(campaign, "ours", TOKEN)
    return campaign


def arrive(campaign, person, session, study="ours"):
    return Visitor(f"{campaign.entry_path}?PROLIFIC_PID={person}&STUDY_ID={study}&SESSION_ID={session}")


def work(visitor, tasks):
    if visitor.participant.step != "tasks":
        visitor.send()
    for _ in range(tasks):
        visitor.answer()


def free_places(campaign):
    return sum(campaign.items.values_list("open_places", flat=True))


def test_the_drafted_study_has_the_link_places_reward_in_cents_and_codes(
    researcher, researcher_client, prolific, settings
):
    campaign = screening(researcher, 25, state="draft", reward="1.15", expected_minutes=9, name="Gold against Joint")
    with pytest.raises(InputError, match="Prolific study"):
        states.launch(campaign)
    assert "refused the API token" in submit(researcher_client, PAGE, "Check and save", api_token="wrong").text
    assert TOKEN not in submit(researcher_client, PAGE, "Check and save", api_token=f" {TOKEN} ").text
    assert "Raters cannot reach" in submit(researcher_client, PAGE, "Draft the study").text and not prolific.studies
    settings.PUBLIC_URL = "https://lab.example"

    submit(researcher_client, PAGE, "Draft the study")
    submit(researcher_client, PAGE, "Launch")

    [(study_id, study)] = prolific.studies.items()
    assert ProlificStudy.objects.filter(study_id=study_id, campaign__state="open").exists()
    assert study["external_study_url"].startswith(f"https://lab.example{campaign.entry_path}?PROLIFIC_PID=")
    assert (study["total_available_places"], study["reward"], study["estimated_completion_time"]) == (3, 115, 9)
    assert [(code["code"], code["actions"][0]["action"]) for code in study["completion_codes"]] == [
        (campaign.completion_code, "MANUALLY_REVIEW"),
        (campaign.screen_out_code, "REQUEST_RETURN"),
        (campaign.no_consent_code, "REQUEST_RETURN"),
    ]
    assert "Gold" not in str(study) and study["project"] == "pictures"
    with pytest.raises(InputError, match="already has"):
        studies.draft_study(campaign)


def test_the_api_takes_a_token_and_an_address_and_never_gives_the_token_back(api, researcher):
    screening(researcher)
    address = "https://app.prolific.com/researcher/workspaces/studies/60d9aadeb86739de712faee0/submissions?page=2"

    saved = api.patch(API, {"api_token": TOKEN, "study_id": address})

    assert (saved.json()["study_id"], saved.json()["has_token"]) == ("60d9aadeb86739de712faee0", True)
    assert TOKEN not in saved.text + api.get(API).text + api.get("/api/campaigns/pilot/").text
    assert TOKEN not in api.post(API + "sync/").text
    assert api.patch(API, {"study_id": "https://example.org/"}).status_code == 400
    assert api.patch(API, {"api_token": ""}).json()["has_token"] is False


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_a_link_with_another_studys_id_is_refused_and_uses_no_place(campaign, prolific, token):
    studies.connect(campaign, api_token=token)

    visitor = arrive(campaign, "ann", prolific.start("theirs", "ann"), study="theirs")

    assert visitor.response.status_code == 403 and "another Prolific study" in visitor.text
    assert (campaign.participants.count(), free_places(campaign)) == (0, 10)


def test_visitors_whom_prolific_does_not_confirm_are_refused(campaign, prolific):
    visits = [
        ("ann", "madeup"),
        ("ann", prolific.start("ours", "bob")),
        ("ann", prolific.start("theirs", "ann")),
        ("ann", prolific.start("ours", "ann", "RETURNED")),
        ("", ""),
        ("a" * 300, "b"),
        ("{{%PROLIFIC_PID%}}", "{{%SESSION_ID%}}"),
    ]

    assert {arrive(campaign, *visit).response.status_code for visit in visits} == {403}
    assert not campaign.participants.exists()


def test_coming_back_without_cookies_resumes_at_item_four_and_ends_with_the_same_code(campaign, prolific):
    session = prolific.start("ours", "ann")
    work(arrive(campaign, "ann", session), 3)

    back = arrive(campaign, "ann", session)
    assert back.participant.tasks.get(finished=False).item.position == 3
    work(back, 7)

    assert campaign.participants.get().tasks_done == 10
    for end in (back, arrive(campaign, "ann", session)):
        assert f"https://app.prolific.com/submissions/complete?cc={campaign.completion_code}" in end.text


def test_an_outage_turns_nobody_away_and_the_next_sync_finds_the_impostor(campaign, prolific):
    session = prolific.start("ours", "ann")
    prolific.failures = [503, 429]
    ann = arrive(campaign, "ann", session)
    impostor = arrive(campaign, "eve", "madeup")

    sync_submissions(SILENT, campaign=campaign.pk)

    assert (ann.participant.platform_status, ann.participant.excluded) == ("ACTIVE", False)
    assert (impostor.participant.platform_status, impostor.participant.excluded) == ("NOT FOUND", True)


def test_a_return_after_finishing_frees_the_places_once(researcher_client, campaign, prolific, run_jobs):
    session = prolific.start("ours", "ann")
    work(ann := arrive(campaign, "ann", session), 10)
    prolific.submissions[session]["status"] = "RETURNED"

    submit(researcher_client, PAGE, "Sync with Prolific")
    run_jobs()
    assert (free_places(campaign), campaign.answers.count()) == (10, 10)

    people.reinstate(ann.participant)
    sync_submissions(SILENT, campaign=campaign.pk)
    assert free_places(campaign) == 0


def test_a_replacement_gets_the_returned_place_without_anyone_syncing(campaign, prolific):
    session = prolific.start("ours", "ann")
    work(arrive(campaign, "ann", session), 10)
    prolific.submissions[session]["status"] = "RETURNED"

    bob = arrive(campaign, "bob", prolific.start("ours", "bob"))

    assert bob.participant.tasks.get().holds_place


def test_timing_out_frees_only_the_unfinished_task(campaign, prolific):
    session = prolific.start("ours", "ann")
    work(arrive(campaign, "ann", session), 3)
    prolific.submissions[session]["status"] = "TIMED-OUT"

    sync_submissions(SILENT, campaign=campaign.pk)

    assert free_places(campaign) == 7


@pytest.mark.parametrize(("minutes", "approved"), [(10, ["fine", "fast", "slip"]), (3, ["fine", "fast"])])
def test_only_failed_attention_checks_and_real_doubts_hold_payment_back(
    api, researcher_client, campaign, minutes, approved
):
    campaign.expected_minutes = minutes
    campaign.save()
    people = {
        "fine": {},
        "fast": {"flags": ["speeding"]},
        "slip": {"failed_checks": 1},
        "careless": {"failed_checks": 2},
        "nocode": {"state": "active"},
        "late": {"code": ""},
        "working": {"state": "active", "platform_status": "ACTIVE"},
        "paid": {"platform_status": "APPROVED"},
        "gone": {"platform_status": "RETURNED"},
    }
    for name, fields in people.items():
        values = {"state": "finished", "code": "DONE", "platform_status": "AWAITING REVIEW", **fields}
        make_participant(campaign, external_id=name, session_id=f"s{name}", **values)

    due = api.get(API + "payments/").json()

    assert [each["participant_id"] for each in due["approve"]] == approved
    assert {each["participant_id"] for each in due["review"]} == {"slip", "careless", "nocode", "late"} - set(approved)
    assert f'value="{",".join(approved)}"' in researcher_client.get(PAGE).text


def test_only_prolifics_own_answer_confirms_a_visitor(campaign, prolific):
    visit = campaign, "ann", "ours", prolific.start("ours", "ann")
    assert check_visitor(*visit) is Visit.CONFIRMED
    prolific.failures = [503]
    assert check_visitor(*visit) is Visit.UNCONFIRMED
    studies.connect(campaign, api_token="")
    assert check_visitor(*visit) is Visit.UNCONFIRMED


@pytest.mark.parametrize("study_in_link", ["ours", "women"])
def test_people_of_a_quota_sample_get_in_are_followed_and_are_due_their_pay(api, campaign, prolific, study_in_link):
    prolific.parents = {"women": "ours", "others": "theirs"}
    session = prolific.start("women", "ann")
    assert arrive(campaign, "eve", prolific.start("others", "eve"), "others").response.status_code == 403
    work(arrive(campaign, "ann", session, study_in_link), 10)
    prolific.submissions[session]["status"] = "AWAITING REVIEW"

    sync_submissions(SILENT, campaign=campaign.pk)

    due = {"participant_id": "ann", "submission_id": session, "doubt": ""}
    assert api.get(API + "payments/").json() == {"approve": [due], "review": []}
    prolific.submissions[session]["status"] = "RETURNED"
    ProlificStudy.objects.update(synced_at=None)
    assert arrive(campaign, "bea", prolific.start("women", "bea"), study_in_link).participant.tasks.get().holds_place


def look_ups(prolific):
    return [address for _, address in prolific.requests if "/submissions/" in address and "?" not in address]


def test_a_sync_lists_a_child_study_once_and_clears_those_wrongly_called_unknown(campaign, prolific):
    prolific.parents = {"women": "ours"}
    unknown = {"platform_status": "NOT FOUND", "excluded": True, "exclusion_reason": "Prolific has no such submission"}
    for name in "abcde":
        make_participant(campaign, external_id=name, session_id=prolific.start("women", name), **unknown)

    sync_submissions(SILENT, campaign=campaign.pk)

    assert set(campaign.participants.values_list("platform_status", "excluded")) == {("ACTIVE", False)}
    assert len(look_ups(prolific)) == 1


def test_a_visitor_to_a_full_campaign_waits_for_nobody_elses_look_up(campaign, prolific):
    work(arrive(campaign, "ann", prolific.start("ours", "ann")), 10)
    for number in range(20):
        make_participant(campaign, external_id=f"unlisted{number}", session_id=f"s{number}")
    session = prolific.start("ours", "bob")
    prolific.requests.clear()

    arrive(campaign, "bob", session)

    assert look_ups(prolific) == [f"/api/v1/submissions/{session}/"]
    assert not campaign.participants.filter(excluded=True).exists()


@pytest.fixture
def undrafted(researcher, settings):
    settings.PUBLIC_URL = "https://lab.example"
    campaign = screening(researcher, state="draft", reward="2")
    studies.connect(campaign, api_token=TOKEN)
    campaign.refresh_from_db()
    return campaign


def test_an_account_with_several_projects_must_choose_one(api, researcher_client, undrafted, prolific):
    prolific.projects.append({"id": "maps", "title": "Maps"})
    assert '<option value="maps">Lab: Maps</option>' in researcher_client.get(PAGE + "projects/").text
    assert "pictures (Lab: Pictures), maps (Lab: Maps)" in api.post(API + "draft/").text
    assert "There is no such project." in api.post(API + "draft/", {"project": "atlas"}).text

    assert api.post(API + "draft/", {"project": "maps"}).status_code == 200

    assert [study["project"] for study in prolific.studies.values()] == ["maps"]


def test_a_second_draft_while_prolific_answers_the_first_makes_no_second_study(undrafted, prolific, monkeypatch):
    send = Prolific.draft_study

    def send_during_a_second_click(client, study):
        with pytest.raises(InputError, match="being drafted already"):
            studies.draft_study(undrafted)
        studies.connect(undrafted, api_token="")
        return send(client, study)

    monkeypatch.setattr(Prolific, "draft_study", send_during_a_second_click)
    studies.draft_study(undrafted)

    [study_id] = prolific.studies
    assert ProlificStudy.objects.values_list("study_id", "api_token").get() == (study_id, "")


@pytest.mark.parametrize(
    "form",
    [{"action": "study", "study_id": ""}, {"action": "token"}, {"action": "draft", "name": "Pictures"}],
    ids=lambda form: form["action"],
)
def test_an_older_tab_changes_nothing(researcher_client, undrafted, prolific, form):
    older = researcher_client.get(PAGE).context["version"]
    submit(researcher_client, PAGE, "Draft the study")

    reply = researcher_client.post(PAGE, form | {"version": older})

    assert reply.status_code == 409 and "nothing was done" in reply.text
    [study_id] = prolific.studies
    assert ProlificStudy.objects.values_list("study_id", "api_token").get() == (study_id, TOKEN)


def test_a_refused_draft_keeps_what_was_typed(researcher_client, undrafted, prolific):
    prolific.projects = []
    reply = submit(researcher_client, PAGE, "Draft the study", description="Our own words")
    assert "has no project" in reply.text and ">Our own words</textarea>" in reply.text


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_prolifics_preview_takes_no_place_and_opens_only_for_the_campaigns_researchers(
    campaign, researcher_client, outsider_client, token
):
    studies.connect(campaign, api_token=token)
    link = f"{campaign.entry_path}?PROLIFIC_PID=60d9aadeb86739de712faee0&STUDY_ID=ours&SESSION_ID=035orbpf1pk3"

    assert "Preview: nothing is stored" in researcher_client.get(link, follow=True).text
    for stranger in Client(), outsider_client:
        reply = stranger.get(link)
        assert reply.status_code == 200 and "The link from Prolific works" in reply.text
        assert campaign.slug not in reply.text and campaign.completion_code not in reply.text
    assert (campaign.participants.count(), free_places(campaign)) == (0, 10)
