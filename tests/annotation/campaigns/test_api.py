import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models.campaigns import Campaign
from tests.factories.bank import make_entries
from tests.factories.rater import make_participant, rating_campaign, record_page

PILOT = "/api/campaigns/pilot/"


def test_a_campaign_is_made_changed_launched_and_copied(api, outsider, runs):
    made = api.post("/api/campaigns/", {"name": "Pilot", "runs": runs, "sections": ["1.1", "1.2"]}).json()
    assert (made["state"], made["items_ready"], made["job"], made["raters_per_item"]) == ("draft", True, None, 4)

    comment = {"key": "comment", "text": "Anything else?", "kind": "text", "scope": "page"}
    changed = api.patch(PILOT, {"questions": [*made["questions"], comment], "reward": "2.50", "consent": ""}).json()
    assert (changed["questions"][-1], changed["consent_version"], changed["design"]) == (comment, 0, made["design"])

    assert api.post(PILOT + "launch/").json()["link"] == "http://testserver" + Campaign.objects.get().entry_path
    assert api.patch(PILOT, {"seed": 3}).status_code == api.post(PILOT + "launch/").status_code == 400
    figures = api.get(PILOT + "dashboard/").json()
    assert (figures["places"], figures["cost"], figures["seconds_per_task"]) == (8, 20, None)
    assert api.put(PILOT + "researchers/", {"usernames": ["researcher", "outsider"]}).status_code == 200
    assert api.post(PILOT + "copy/").json()["slug"] == "pilot-copy"
    assert api.delete(PILOT).status_code == 204
    assert [each["slug"] for each in api.get("/api/campaigns/").json()["results"]] == ["pilot-copy"]


def test_pairs_are_uploaded_with_the_campaign(api):
    make_entries(1)
    file = SimpleUploadedFile("pairs.csv", b"text,image\nOne.,photo-0.jpg\n")

    made = api.post(
        "/api/campaigns/", {"name": "Pilot", "kind": "highlighting", "pairs_file": file}, "multipart"
    ).json()

    assert (made["raters_per_item"], made["consent_version"], len(made["questions"])) == (3, 1, 1)
    assert api.get(PILOT + "dashboard/").json()["items"] == 1


@pytest.mark.parametrize(
    "body", [{"rater_per_item": 2}, {"state": "open"}, {"kind": "poll"}, {"questions": {"a": 1}}, {"seed": -1}]
)
def test_a_wrong_or_misspelt_field_is_refused(api, runs, body):
    assert api.post("/api/campaigns/", {"name": "Pilot", "runs": runs} | body).status_code == 400
    assert not Campaign.objects.exists()


def test_raters_are_invited_excluded_and_erased(api, researcher):
    campaign = rating_campaign(slug="pilot", researcher=researcher)
    rater, strangers = make_participant(campaign, flags=["speeding"]), make_participant(rating_campaign())
    record_page(rater, campaign.items.get(), {"usefulness": "yes", "flag": "unfit"}, "gold")
    record = f"{PILOT}raters/{rater.pk}/"

    [ann] = api.post(PILOT + "invitations/", {"names": ["Ann"]}).json()
    assert (ann["platform_id"], ann["state"]) == ("Ann", "invited")
    assert [each["id"] for each in api.get(PILOT + "raters/", {"show": "flagged"}).json()["results"]] == [rater.pk]
    assert [each["unfit"] for each in api.get(PILOT + "reports/").json()] == [1]
    assert api.put(record + "exclusion/", {"reason": "Fast"}).json()["exclusion_reason"] == "Fast"
    assert api.delete(record + "exclusion/").json()["excluded"] is False
    assert api.delete(f"{PILOT}raters/{strangers.pk}/").status_code == 404
    assert api.delete(record).status_code == 204
    assert (api.get(record).json()["state"], campaign.answers.count()) == ("erased", 0)
