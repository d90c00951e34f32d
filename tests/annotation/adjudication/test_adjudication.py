import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.adjudication.overlay import stretches
from annotation.adjudication.rulings import find_pairs
from annotation.campaigns import people, states
from annotation.models.answers import Span
from retrieval.models.alignment import GroundTruth, Match
from tests.factories.campaigns import rows_of, submit
from tests.factories.rater import PARAGRAPH, make_participant, pair_campaign, record_highlight, record_page


@pytest.fixture
def campaign(researcher):
    """Item 0 is split 2 to 1. Item 1 has a tie, as one rater marked everything. Item 2 has one answer so far."""
    campaign = pair_campaign(texts=[PARAGRAPH] * 4, slug="pilot", researcher=researcher)
    items = list(campaign.items.order_by("position"))
    work = [
        [("green copper", "lions"), ("roof", "lions"), ("tower",)],
        [("copper roof",), ("roof",)],
        [(), (PARAGRAPH,)],
    ]
    for answers in work:
        rater = make_participant(campaign)
        for item, phrases in zip(items, answers, strict=False):
            record_highlight(rater, item, *phrases)
    return campaign


def settled(campaign):
    passages = list(campaign.items.order_by("position").values_list("passage", flat=True))
    return {(passages.index(m.paragraph), m.position): m.matched for m in Match.objects.all()}


@pytest.mark.postgres
def test_filters_find_ties_and_disagreements(campaign):
    def positions(show, after=-1):
        return [pair.item.position for pair in find_pairs(campaign, show, after)]

    assert (positions("ties"), positions("splits"), positions("all"), positions("all", 0)) == (
        *([1], [0, 1], [0, 1, 2], [1, 2]),
    )


@pytest.mark.postgres
def test_a_tie_is_listed_when_the_third_rater_reported_the_picture_as_broken(campaign):
    item = campaign.items.get(position=2)
    record_highlight(make_participant(campaign), item, "lions")
    record_page(make_participant(campaign), item, {"flag": "broken"})
    assert [pair.item.position for pair in find_pairs(campaign, "ties")] == [1, 2]


def test_a_ruling_settles_a_tie_and_overwrites_no_answer(researcher, researcher_client, campaign):
    spans = list(Span.objects.values())
    assert "tie, 1 of 2" in researcher_client.get("/campaigns/pilot/adjudication/1/").text

    page = submit(researcher_client, "/campaigns/pilot/adjudication/1/", **{"sentence-2": "yes"})

    assert "Nothing to settle" in page.text
    assert list(Span.objects.values()) == spans
    assert settled(campaign) == {(0, 0): True, (0, 1): False, (0, 2): False, (1, 0): True, (1, 1): False, (1, 2): True}
    assert list(GroundTruth.objects.get().readers.all()) == [researcher]
    row = rows_of(researcher_client.get("/campaigns/pilot/export/matches.csv"))[5]
    assert (row["raters"], row["majority"], row["matches"], row["basis"]) == ("2", "", "True", "ruling")


def test_a_ruling_can_be_taken_back_and_both_are_logged(api, campaign):
    def rule(sentence, matches):
        return api.post("/api/campaigns/pilot/adjudication/0/", {"sentence": sentence, "matches": matches})

    assert rule(0, False).json()["verdicts"][0]["matches"] is False
    assert rule(0, None).json()["verdicts"][0]["basis"] == "majority"
    assert rule(3, True).status_code == rule(-1, True).status_code == 400
    assert list(campaign.items.get(position=0).rulings.values_list("matches", flat=True)) == [False, None]
    assert [pair["item"] for pair in api.get("/api/campaigns/pilot/adjudication/").json()] == [1]


def test_closing_publishes_majorities_which_then_follow_exclusions_and_researchers(campaign, outsider):
    states.close(campaign)
    assert (1, 2) not in settled(campaign) and settled(campaign)[2, 0] is True

    people.exclude(campaign.participants.order_by("pk").first())
    people.set_researchers(campaign, ["outsider"])

    assert settled(campaign) == {(0, 1): False, (0, 2): False, (1, 0): True, (1, 1): False, (1, 2): False}
    assert list(GroundTruth.objects.get().readers.all()) == [outsider]


@given(st.lists(st.lists(st.tuples(st.integers(0, 10), st.integers(1, 5)), max_size=3), max_size=4))
def test_the_overlay_gives_each_letter_the_raters_who_marked_it(lengths):
    text, answers = "abcdefghijklmno", [[(start, start + length) for start, length in each] for each in lengths]

    letters = [(letter, part.raters) for part in stretches(text, 3, 12, answers) for letter in part.text]

    assert letters == [
        (text[at], tuple(n for n, spans in enumerate(answers, 1) if any(a <= at < b for a, b in spans)))
        for at in range(3, 12)
    ]
