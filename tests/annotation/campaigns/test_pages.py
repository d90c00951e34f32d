import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns.editing import create_campaign
from annotation.campaigns.wording_views import PARTS
from annotation.models.campaigns import Campaign
from annotation.tasks.questions import parse_questions
from tests.factories.bank import make_entries
from tests.factories.campaigns import rows_of, submit
from tests.factories.rater import Visitor, make_participant, rating_campaign, record_page

NEW = "/campaigns/new/rating/"


@pytest.fixture
def draft(researcher, runs):
    return create_campaign(researcher, "Pilot", runs=runs)


def reword(client, part, **changes):
    page = submit(client, f"/campaigns/pilot/wording/{part}/", **{k.replace("__", "-"): v for k, v in changes.items()})
    return page, Campaign.objects.get()


def test_a_name_is_all_it_takes_to_get_a_link(researcher_client, runs):
    page = submit(researcher_client, NEW, "Create and launch", name="Pilot")

    campaign = Campaign.objects.get()
    assert (campaign.state, campaign.design["runs"], campaign.items.count()) == ("open", runs, 3)
    assert campaign.design["equal_budgets"] and campaign.consent_version == 1
    assert f"http://testserver{campaign.entry_path}" in page.text
    assert Visitor(campaign.entry_path).send().status_code == 200


def test_sections_and_a_primary_comparison_are_chosen_and_shown_again(researcher_client, runs):
    choices = {"section_mode": "hand", "sections": ["cells:1.3"], "primary_question": "usefulness"}
    submit(researcher_client, NEW, name="Pilot", **choices)
    before = Campaign.objects.values().get()

    submit(researcher_client, "/campaigns/pilot/settings/")

    assert before["primary_comparison"] == {"question": "usefulness", "systems": ["Local", "Joint"]}
    assert before["design"]["sections"] == ["cells:1.3"]
    assert Campaign.objects.values().get() == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": []}, "Choose the runs"),
        ({"section_mode": "hand"}, "Tick the sections"),
        ({"section_mode": "sample", "section_sample": 50}, "too large"),
        ({"reward": "-1", "goal": "own"}, "negative"),
        ({"reward": "-1"}, "Pay per rater: Ensure this value is greater"),
    ],
)
def test_a_refused_form_says_why_and_keeps_what_was_typed(researcher_client, runs, changes, message):
    page = submit(researcher_client, NEW, name="My study", **changes)

    assert message in page.text and 'value="My study"' in page.text
    assert not Campaign.objects.exists()


def test_a_draft_keeps_its_file_until_another_source_is_chosen(researcher_client, book):
    make_entries(1)
    file = SimpleUploadedFile("My pairs.csv", b"text,image\nOne.,photo-0.jpg\nTwo.,photo-0.jpg\n")
    submit(researcher_client, "/campaigns/new/highlighting/", name="Pilot", source="pairs_file", pairs_file=file)
    campaign, settings = Campaign.objects.get(), "/campaigns/pilot/settings/"
    assert campaign.items.count() == 2

    submit(researcher_client, settings, pair_selection="sample", pair_limit=1)
    assert campaign.items.count() == 1
    submit(researcher_client, settings, source="books", books=["cells"], pair_selection="all")
    assert campaign.items.count() == 12


@pytest.mark.parametrize("kind", ["rating", "screening", "highlighting"])
def test_saving_unchanged_wording_changes_nothing(researcher, researcher_client, runs, kind):
    create_campaign(researcher, "Pilot", kind, **({"runs": runs} if kind == "rating" else {"books": ["cells"]}))
    before = Campaign.objects.values().get()

    for part in PARTS:
        assert "Saved." in reword(researcher_client, part)[0].text

    assert Campaign.objects.values().get() == before


def test_questions_are_reworded_added_and_removed(researcher_client, draft):
    added = {"form__6__text": "Is it sharp?", "form__6__choices": "blurred = 0\r\n\r\nsharp=1,5 | No blur"}
    reword(researcher_client, "questions", form__0__text="Does it fit?", form__1__DELETE="on", **added)
    reword(researcher_client, "questions", form__6__text="How pretty?", form__6__kind="scale", form__6__scope="global")
    _, campaign = reword(researcher_client, "questions", form__7__text="Is it sharp?", form__7__kind="text")

    first, *_, sharp, pretty, comment = questions = parse_questions(campaign.questions)
    assert (first.key, first.text, first.score("relevant")) == ("local_relevance", "Does it fit?", 3)
    assert [(c.value, c.score, c.hint) for c in sharp.choices] == [("blurred", 0, ""), ("sharp", 1.5, "No blur")]
    assert (pretty.scope, [choice.score for choice in pretty.choices]) == ("global", [1, 2, 3, 4, 5])
    assert (sharp.key, comment.key, comment.kind) == ("is_it_sharp", "is_it_sharp_2", "text")
    assert "local_redundancy" not in [question.key for question in questions]
    assert campaign.practice["answers"] == {"local_relevance": "relevant"}


def test_a_check_needs_a_starred_answer(researcher_client, draft):
    page, campaign = reword(researcher_client, "comprehension", form__2__text="Sky?", form__2__choices="blue\ngreen")
    assert "needs a correct answer" in page.text and len(campaign.comprehension) == 2

    _, campaign = reword(researcher_client, "comprehension", form__2__text="Sky?", form__2__choices="*blue\ngreen")
    assert parse_questions(campaign.comprehension)[2].correct == ("blue",)


def test_the_practice_can_have_its_own_picture_or_be_skipped(researcher_client, draft):
    _, campaign = reword(researcher_client, "practice", picture="photo-1.jpg", answer_image_type=["table", "other"])
    assert campaign.practice_image.entries.get().name == "photo-1.jpg"
    assert campaign.practice["answers"]["image_type"] == "table|other"

    assert reword(researcher_client, "practice", text="")[1].practice == {}


def test_the_buttons_take_a_campaign_through_its_life(researcher_client, draft):
    for button, state in (("Launch", "open"), ("Pause", "paused"), ("Resume", "open"), ("Close", "closed")):
        submit(researcher_client, draft.get_absolute_url(), button)
        assert Campaign.objects.get().state == state
    assert "Pilot (copy)" in submit(researcher_client, draft.get_absolute_url(), "Make a copy").text
    assert "Pilot (copy)" not in submit(researcher_client, "/campaigns/pilot-copy/", "Delete").text


def test_a_colleague_is_let_in_and_out(researcher_client, outsider_client, draft):
    submit(researcher_client, draft.get_absolute_url(), "Add")
    assert outsider_client.get(draft.get_absolute_url()).status_code == 200

    submit(researcher_client, draft.get_absolute_url(), "Remove")
    assert outsider_client.get(draft.get_absolute_url()).status_code == 404


def test_invitations_download_with_their_links(researcher_client, draft):
    submit(researcher_client, "/campaigns/pilot/raters/", names="Ann\r\n=Bob", group="teachers")

    rows = rows_of(researcher_client.get("/campaigns/pilot/raters/invitations.csv"))

    assert [(row["name"], row["group"]) for row in rows] == [("Ann", "teachers"), ("'=Bob", "teachers")]
    assert rows[0]["link"] == "http://testserver" + draft.participants.get(external_id="Ann").path


def test_a_rater_is_found_excluded_reinstated_and_erased(researcher, researcher_client):
    campaign = rating_campaign(researcher=researcher, raters_per_item=1)
    rater, other = make_participant(campaign, external_id="ann@example.org"), make_participant(campaign)
    record_page(rater, campaign.items.get(), {"usefulness": "<b>odd</b>"}, "gold")
    raters = f"/campaigns/{campaign.slug}/raters/"
    found = researcher_client.get(raters, {"q": "ANN@"}).text
    assert rater.pseudonym in found and other.pseudonym not in found

    def press(button, **fields):
        page = submit(researcher_client, f"{raters}{rater.pk}/", button, **fields)
        return page.text, (campaign.items.get().open_places, campaign.answers.count())

    page, counts = press("Exclude this rater", reason="Too fast")
    assert "Too fast" in page and "&lt;b&gt;odd" in page and counts == (1, 1)
    assert press("Count their answers again")[1] == (0, 1)
    page, counts = press("Erase their data")
    assert "ann@" not in page and counts == (1, 0)
