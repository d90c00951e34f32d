"""Which answers count, and what is said about them."""

import csv
import io
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models.participants import Task
from annotation.rating.records import exclude, reinstate
from annotation.results.budgets import budgets_differ
from annotation.results.files import methods
from annotation.results.findings import findings
from annotation.results.headline import headline
from annotation.results.verdicts import primary_result
from enrich_site.errors import InputError
from tests.factories.rater import make_participant, pair_campaign, rating_campaign, record_highlight, record_page
from tests.factories.stats import clear_win, rate, rows_of, study_of

pytestmark = pytest.mark.django_db
TWO = ("gold", "joint")


def test_two_raters_who_score_one_item_1_and_3_give_mean_2_and_n_2():
    campaign = rating_campaign(1, TWO)
    rate(campaign, 0, gold=1, joint=1)
    rate(campaign, 0, gold=3, joint=None)
    [pair] = rows_of(campaign)
    gold, joint = rows_of(campaign, "pictures")
    assert (pair["mean_better"], pair["n_better"], pair["n_worse"]) == (2, 2, 1)
    assert (gold["mean"], gold["n"], joint["mean"], joint["n"]) == (2, 2, 1, 1)


def test_two_raters_who_share_no_item_have_undefined_agreement():
    campaign = rating_campaign(2, TWO)
    for section in 0, 1:
        rate(campaign, section, gold=3, joint=1)
    row = rows_of(campaign, "agreement")[0]
    assert (row["alpha"], row["kappa"], row["pairwise"], row["unanimous"]) == (None,) * 4
    assert row["note"] == "undefined: no two raters judged the same thing"
    assert rows_of(campaign, "raters") == []


@pytest.mark.postgres
def test_excluded_and_surplus_work_never_counts_and_cached_results_follow():
    campaign = clear_win(2)
    tables = ("comparison", "distribution", "agreement", "raters", "pictures", "types")

    def results():
        return study_of(campaign).signature, [rows_of(campaign, name) for name in tables]

    before = results()
    contrarian = rate(campaign, 0, gold=1, joint=3)
    with_contrarian = results()
    assert with_contrarian[0] != before[0]
    assert rows_of(campaign)[0]["n_better"] == 5
    exclude(contrarian)
    assert results() == before
    assert "The answers of one further rater were excluded." in methods(study_of(campaign))
    reinstate(contrarian)
    assert results() == with_contrarian
    Task.objects.filter(participant=contrarian).update(holds_place=False, surplus=True)
    campaign.mark_changed()
    assert results() == before


def test_flagged_raters_and_picture_types_can_be_filtered():
    campaign = clear_win(2)
    rate(campaign, 0, make_participant(campaign, flags=["speeding"]), gold=1, joint=1)
    assert [rows_of(campaign, **query)[0]["n_better"] for query in ({}, {"leave_out": "flagged"})] == [5, 4]
    assert [rows_of(campaign, image_type=kind)[0]["mean_worse"] for kind in ("table", "other")] == [1.5, 1]
    with pytest.raises(InputError, match=r"no book “atlas”\. Choose from: buildings"):
        study_of(campaign, book="atlas")


def test_pooling_joins_sections_and_people_but_needs_the_same_questions():
    first = rating_campaign(2, TWO)
    second = rating_campaign(3, ("Joint", "Gold"))
    rate(first, 0, make_participant(first, external_id="P1"), gold=3, joint=1)
    rate(first, 1, gold=3, joint=2)
    rate(second, 1, Gold=2, Joint=2)
    rate(second, 2, make_participant(second, external_id="P1"), Gold=3, Joint=1)
    [row] = rows_of(first, pool=second.slug)
    assert (row["n_better"], row["sections"], row["raters"], row["clustered_by_rater"]) == (4, 3, 3, "yes")
    assert row["section_difference"] == pytest.approx((2 + 0.5 + 2) / 3)
    third = rating_campaign(4, (*TWO, "local"))
    rate(third, 3, gold=3, joint=2, local=1)
    pooled = study_of(first, pool=third.slug)
    assert (pooled.uneven, budgets_differ(pooled)) == (True, False)
    other = rating_campaign(questions=[{"key": "beauty", "text": "Beautiful?", "kind": "scale"}])
    with pytest.raises(InputError, match="no campaign with the same questions"):
        study_of(first, pool=other.slug)


def test_the_primary_comparison_leads_and_an_open_campaign_is_interim():
    campaign = clear_win(primary_comparison={"question": "local_relevance", "systems": ["joint", "gold"]})
    study = study_of(campaign)
    primary = primary_result(study)
    assert (primary["verdict"], primary["ahead"]) == ("Gold is more relevant to its subsection than Joint.", "Gold")
    assert primary["low"] < primary["difference"] == 1.75 < primary["high"]
    assert str(headline(study)) == "Gold beats Joint on local relevance."
    assert (rows_of(campaign)[0]["primary"], study.signature.endswith("status:interim")) == ("yes", True)
    campaign.state = "closed"
    campaign.save()
    assert study_of(campaign).signature.endswith("status:final")


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([{"gold": None, "joint": None}], "Every answer is “undecided”"),
        ([{"gold": 3, "joint": None}], "Only one system has scores"),
        ([{"gold": 3, "joint": 1}], "One section is too few to tell."),
        ([{"gold": 3, "joint": 3}] * 3, "no spread to test against"),
        ([{"gold": 3, "joint": 1}, {"gold": 2, "joint": 2}], "Two sections are too few to tell."),
        ([{"gold": 3, "joint": 2}, *[{"gold": 2, "joint": 2}] * 19], "any gap is probably under 0.2 points"),
    ],
)
def test_weak_data_is_explained(scores, words):
    campaign = rating_campaign(len(scores), TWO, raters_per_item=1)
    for section, given in enumerate(scores):
        rate(campaign, section, **given)
    relevance, redundancy, *_ = findings(study_of(campaign))
    assert words in relevance.open_pairs
    assert (relevance.verdicts, redundancy.open_pairs) == ([], "Nobody has answered this question.")


def test_unequal_budgets_show_useful_pictures_per_section():
    campaign = rating_campaign(2, TWO, pictures=2)
    campaign.items.get(position=1).item_pictures.filter(system="joint").delete()
    rate(campaign, 0, answers={"usefulness": "yes"}, gold=3, joint=3)
    rate(campaign, 1, answers={"usefulness": "yes"}, gold=3)
    rate(campaign, 1, answers={"usefulness": "no"}, gold=3)
    assert budgets_differ(study_of(campaign))
    assert [list(row.values()) for row in rows_of(campaign, "budgets")] == [["gold", 4, 2, 1.5], ["joint", 2, 1, 1]]


def test_drill_down_narrows_to_a_mark_of_a_figure():
    campaign = clear_win(2)

    def pictures(**focus):
        return [(row["system"], row["mean"], row["n"]) for row in rows_of(campaign, "pictures", **focus)]

    assert pictures() == [("gold", 3, 2), ("gold", 3, 2), ("joint", 1.5, 2), ("joint", 1, 2)]
    assert pictures(answer="somewhat relevant") == [("joint", 1.5, 2)]
    assert pictures(system="automatic", position="2") == [("joint", 2, 1), ("joint", 1, 1)]
    assert pictures(system="joint", image_type="other") == [("joint", 1, 1)] * 2


def test_highlights_agree_by_sentence_and_by_word_without_whole_paragraphs():
    campaign = pair_campaign(texts=["A red door. An old tale."])
    item = campaign.items.get()
    for phrases in ["red door"], ["door"], [], ["A red door. An old tale"]:
        record_highlight(make_participant(campaign), item, *phrases)
    sentences, words = rows_of(campaign, "agreement")
    assert (sentences["units"], sentences["unanimous"], words["units"]) == (2, 0.5, 6)
    # By hand: 3 of 18 judgements are marks, and two words each hold 2 of 6 disagreeing coincidences.
    assert (words["unanimous"], words["alpha"]) == pytest.approx((4 / 6, 1 - 17 * 4 / (2 * 3 * 15)))
    assert [row["agreement"] for row in rows_of(campaign, "raters")] == [0.5, 0.75, 0.75]


def test_screening_has_agreement():
    campaign = pair_campaign("screening", texts=["A door.", "A tale."])
    for rater in make_participant(campaign), make_participant(campaign):
        for item, value in zip(campaign.items.all(), ["yes", "no"], strict=True):
            record_page(rater, item, {"match": value})
    assert rows_of(campaign, "agreement")[0]["alpha"] == 1


def test_queries_do_not_grow_with_the_campaign(researcher, researcher_client):
    counts = []
    for campaign in clear_win(2, researcher=researcher), clear_win(6, researcher=researcher):
        with CaptureQueriesContext(connection) as queries:
            assert researcher_client.get(f"/campaigns/{campaign.slug}/results/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_four_sections_get_no_verdict_anywhere(researcher, researcher_client, api):
    fixed = {"question": "local_relevance", "systems": ["gold", "joint"]}
    campaign = clear_win(4, researcher=researcher, primary_comparison=fixed)
    address = f"/campaigns/{campaign.slug}/results/"

    page = researcher_client.get(address).text
    summary = api.get(f"/api{address}").json()
    call_command("compare", campaign.slug, stdout=(printed := io.StringIO()))
    archive = zipfile.ZipFile(io.BytesIO(researcher_client.get(f"{address}files/replication.zip").getvalue()))

    assert "A verdict needs at least five sections." in summary["headline"] and summary["headline"] in page
    assert summary["primary"]["verdict"] == "Four sections are too few to tell."
    assert "Gold beats" not in page and "p_holm" not in summary["primary"]
    for text in printed.getvalue(), archive.read("results/sections.csv").decode("utf-8-sig"):
        [row] = csv.DictReader(io.StringIO(text))
        assert (row["significant"], row["winner"], row["section_t"], row["section_p_holm"]) == ("no", "", "", "")
        assert (row["sections"], row["section_difference"]) == ("4", "1.75")
    assert "had no test of significance" in archive.read("results/methods.txt").decode()


def test_two_sections_cannot_rule_a_gap_out_either():
    campaign = rating_campaign(2, TWO)
    for section, raters in enumerate([40, 41]):
        rate(campaign, section, gold=3, joint=2)
        for _ in range(raters):
            rate(campaign, section, gold=2, joint=2)
    assert rows_of(campaign)[0]["verdict"] == "two sections are too few to tell"
