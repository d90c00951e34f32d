import pytest
from django.urls import reverse

from annotation.campaigns.wording_views import PARTS
from annotation.models.campaigns import Campaign
from tests.factories.bank import make_entries
from tests.factories.campaigns import rows_of, submit
from tests.factories.rater import Visitor

KIND = "brightness_of_pictures"


@pytest.fixture
def names(settings, client, researcher):
    """Adds the kind with its one line, signs a researcher in, and gives the names of the bank's pictures."""
    settings.TASK_KINDS = settings.TASK_KINDS | {KIND: "tests.annotation.kinds.toy.Brightness"}
    client.force_login(researcher)
    return sorted(entry.name for entry in make_entries(3))


def rate(campaign, answers):
    rater = Visitor(campaign.entry_path)
    assert rater.heading == "Bright or dark?"
    rater.send()
    rater.send({"agree": ""})
    rater.send()  # the guidelines
    for number, answer in enumerate(answers, 1):
        assert rater.heading == f"Picture {number}"
        rater.send(rater.answers() | {"0.brightness": answer})
    assert rater.heading == "All done. Thank you!"


def test_a_kind_from_outside_goes_from_creation_to_results_and_export(client, names):
    assert "Is the picture bright enough to print?" in client.get("/campaigns/").text
    submit(client, f"/campaigns/new/{KIND}/", "Create and launch", name="Light")
    campaign = Campaign.objects.get(kind=KIND, state="open")

    rate(campaign, ["bright", "dark", "bright"])
    rate(campaign, ["bright", "dark", "dark"])
    submit(client, "/campaigns/light/", "Close")

    answers = rows_of(client.get("/campaigns/light/export/answers.csv"))
    assert [(row["image"], row["value"]) for row in answers[:3]] == [
        (names[0], "bright"),
        (names[1], "dark"),
        (names[2], "bright"),
    ]
    assert rows_of(client.get("/campaigns/light/export/bright.csv")) == [{"image": names[0]}, {"image": names[2]}]
    assert client.get("/campaigns/light/export/spans.csv").status_code == 400

    assert client.get(reverse("results:campaign", args=["light"])).status_code == 200
    [agreement] = rows_of(client.get(reverse("results:file", args=["light", "agreement.csv"])))
    assert (agreement["question"], agreement["units"]) == ("brightness", "3")
    assert float(agreement["pairwise"]) == pytest.approx(2 / 3, abs=1e-3)


def test_its_draft_can_be_made_through_the_api_reworded_and_previewed(client, names):
    reply = client.post("/api/campaigns/", {"name": "Light", "kind": KIND}, content_type="application/json")

    assert (reply.status_code, reply.json()["items_ready"]) == (201, True)
    for part in PARTS:
        assert "Saved." in submit(client, f"/campaigns/light/wording/{part}/").text
    assert "Pictures per rater" in client.get("/campaigns/light/settings/").text
    assert "How bright is the picture?" in client.get("/campaigns/light/preview/?step=tasks").text
