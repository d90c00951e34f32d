"""Each sentence of the methods paragraph is true of the answers within the filters."""

import pytest

from annotation.rating.records import exclude
from annotation.results.files import methods
from annotation.results.importing import import_ratings
from annotation.tasks.kind import TaskKind, kind_of
from tests.factories.rater import make_participant, pair_campaign, rating_campaign, record_page
from tests.factories.stats import clear_win, rate, released_page, study_of, write_ratings

pytestmark = pytest.mark.django_db


def described(campaign, **query):
    return methods(study_of(campaign, **query))


def test_recruitment_is_how_the_kept_raters_came():
    campaign = clear_win(2, recruitment="link")
    rate(campaign, 0, make_participant(campaign, external_id="Ann", group="experts"), gold=2, joint=1)
    assert "Recruitment was by personal invitation." in described(campaign, group="experts")
    assert "through an open link (four raters) and by personal invitation (one rater)." in described(campaign)


def test_pay_and_design_are_claimed_only_for_the_campaigns_that_have_kept_answers(tmp_path):
    campaign = rating_campaign(1, ("gold", "joint"), recruitment="prolific", reward="6.00")
    rate(campaign, 0, make_participant(campaign, external_id="p", session_id="s"), gold=2, joint=1)
    import_ratings(write_ratings(tmp_path / "s1.jsonl", released_page()), "old")

    both = described(campaign, pool="old")
    assert "6.00 GBP a person for one rater." in both and "Williams" not in both
    assert "on Prolific (one rater) and elsewhere, with their ratings imported (one rater)" in both
    own = described(campaign, pool="old", book="buildings")
    assert "Recruitment was on Prolific. The pay was 6.00 GBP a person." in own and "Williams" in own
    assert "GBP" not in described(campaign, pool="old", book="cells")


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ({}, True),
        ({"group": "experts"}, False),
        ({"group": "(none)"}, True),
        ({"book": "atlas"}, False),
        ({"book": "buildings"}, True),
        ({"image_type": "other"}, False),
        ({"image_type": "table"}, True),
    ],
)
def test_only_exclusions_within_the_filters_are_counted(query, told):
    campaign = clear_win(2)
    campaign.passages.filter(key="1.2").update(book="atlas")
    rate(campaign, 1, make_participant(campaign, group="experts"), gold=2, joint=1)
    exclude(rate(campaign, 0, answers={"image_type": "table"}, gold=1, joint=3))
    assert ("The answers of one further rater were excluded." in described(campaign, **query)) == told


def test_flagged_raters_are_told_whether_they_count_or_not():
    campaign = clear_win(2)
    rate(campaign, 0, make_participant(campaign, flags=["speeding", "identical_answers"], group="a"), gold=1, joint=1)
    rate(campaign, 1, make_participant(campaign, flags=["speeding"], group="b"), gold=1, joint=1)
    assert "include two raters with a quality flag (speeding: 2, identical answers: 1)." in described(campaign)
    assert "include one rater with a quality flag (speeding: 1)." in described(campaign, group="b")
    without = described(campaign, leave_out="flagged")
    assert "We left out two flagged raters." in without and "quality flag" not in without


def test_nothing_is_said_of_what_did_not_happen():
    campaign = clear_win(5)
    rate(campaign, 0, make_participant(campaign, group="experts"), gold=2)
    make_participant(campaign, state="screened_out")
    assert "screened out one participant" in described(campaign)
    text = described(campaign, group="experts", leave_out="repeated")
    for words in "screened", "repeated page", "usefulness", "undecided", "Welch", "Holm", "Williams":
        assert words not in text


def test_a_kind_without_an_analysis_of_its_own_gets_agreement_and_a_plain_paragraph(monkeypatch):
    campaign = pair_campaign("screening", texts=("A cell.", "A leaf."))
    monkeypatch.setattr(type(kind_of(campaign)), "analysis", TaskKind.analysis)
    for rater in (make_participant(campaign), make_participant(campaign)):
        for item, answer in zip(campaign.items.order_by("position"), ("yes", "no"), strict=True):
            record_page(rater, item, {"match": answer})
    paragraph = described(campaign)
    assert "In all, two raters judged two pairs (four judgements)." in paragraph
    assert "Krippendorff's α was 1.00 on match" in paragraph
