"""What a reader without statistics is told, and the sentence for a paper."""

import io

import pytest
from django.core.management import call_command
from scipy import stats

from annotation.results.citing import main_result, main_sentence
from annotation.results.headline import headline
from annotation.results.reliability import agreement_verdicts
from annotation.results.scales import explain_gap, interval_in_words
from annotation.results.tables import ResultTable
from annotation.results.verdicts import Gap, Outcome, PairResult
from annotation.tasks.questions import Question
from tests.factories.rater import rating_campaign
from tests.factories.stats import clear_win, rate, study_of

pytestmark = pytest.mark.django_db


def closed(campaign):
    """As an import is, so that the plain test applies."""
    campaign.state = "closed"
    campaign.sequential = False
    campaign.save()
    return campaign


def rated(scores, sections=None, **fields):
    """One rater on each section. `scores` holds what they gave each system."""
    campaign = rating_campaign(sections or len(scores), tuple(scores[0]), raters_per_item=1, **fields)
    for section, given in enumerate(scores):
        rate(campaign, section, **given)
    return campaign


def test_the_page_the_api_and_the_command_give_one_sentence(researcher, researcher_client, api):
    fixed = {"question": "local_relevance", "systems": ["joint", "gold"]}
    campaign = closed(clear_win(researcher=researcher, primary_comparison=fixed))
    low, high = stats.ttest_1samp([2, 1.5] * 3, 0).confidence_interval()
    expected = (
        "Gold was rated more relevant to its subsection than Joint, by 1.75 points on a scale from 1 (“Irrelevant”) "
        f"to 3 (“Relevant”), 95% CI {low:.2f} to {high:.2f} (paired t-test on six sections, 12 raters; p < 0.001; "
        "the primary comparison, fixed in advance)."
    )
    address = f"/campaigns/{campaign.slug}/results/"
    summary = api.get(f"/api{address}").json()
    call_command("export_results", campaign.slug, "sentence.txt", stdout=(printed := io.StringIO()))

    assert summary["sentence"] == summary["findings"][0]["pairs"][0]["sentence"] == expected
    assert printed.getvalue() == f"{expected}\n\n{summary['signature']}\n"
    assert list(summary["systems"]) == ["Gold", "Joint"]
    for page in address, f"{address}parts/sentences/":
        assert expected.replace("<", "&lt;") in researcher_client.get(page).text


def test_a_primary_comparison_is_cited_even_if_another_pair_has_a_winner():
    scores = [{"gold": 3, "local": 1 + (n == 0), "joint": 1 + (n in (1, 2))} for n in range(8)]
    picked = study_of(closed(rated(scores)))
    assert headline(picked).main == ["Gold beats Joint and Local on local relevance."]
    assert main_sentence(picked).endswith("over three pairs; exploratory, one of three comparisons).")

    fixed = {"question": "local_relevance", "systems": ["local", "joint"]}
    study = study_of(closed(rated(scores, primary_comparison=fixed)))
    assert main_sentence(study).startswith("The comparison of Joint and Local on local relevance was inconclusive")
    assert explain_gap(main_result(study)).endswith("That is within the noise.")


def test_no_difference_too_few_and_too_early_are_told_apart():
    one_apart = [{"gold": 3, "joint": 2}]
    level = [{"gold": 2, "joint": 2}]
    many = study_of(closed(rated(one_apart + level * 19)))
    assert headline(many).main == ["No difference shows between Gold and Joint."]
    assert main_sentence(many).startswith("No difference showed")

    tied = study_of(closed(rated(one_apart + [{"gold": 2, "joint": 3}] + level * 20)))
    assert "they differed by 0.00 points" in main_sentence(tied)

    few = headline(study_of(closed(rated(one_apart + level * 4))))
    assert few.main == ["These ratings cannot tell which system is better."]
    assert few.rest[0] == "Five sections are too few to tell."

    early = study_of(rated(one_apart + level * 4, sections=10))
    assert headline(early).rest[0] == "It is too early to tell."
    assert main_sentence(early).endswith("adjusted for repeated looks; interim result).")


@pytest.mark.parametrize(
    ("scores", "difference", "ending"),
    [
        ([1, 2], 0.24, "That is as if 24 answers in 100 moved from “a1” to “a2”."),
        ([0, 5, 10], 2, "That is as if 40 answers in 100 moved up one step, such as from “a5” to “a10”."),
        ([1, 2, 3], 1.5, "to 3 (“a3”)."),
        ([1, 2, 9], 0.5, "to 9 (“a9”)."),
    ],
)
def test_a_gap_becomes_answers_only_where_that_is_true(scores, difference, ending):
    choices = [{"value": f"a{score}", "label": f"a{score}", "score": score} for score in scores]
    question = Question.parse({"key": "beauty", "text": "Beautiful?", "choices": choices})
    gap = Gap(difference, low=0.1, high=3, p_holm=0.01, sections=9, raters=9)
    assert explain_gap(PairResult(question, "A", "B", Outcome.WINNER, "", gap)).endswith(ending)


@pytest.mark.parametrize(
    ("low", "high", "items", "words"),
    [
        (0.81, 0.95, 30, "Raters agree well."),
        (0.7, 0.95, 30, "tentative"),
        (0.5, 0.95, 30, "not enough to tell"),
        (0.2, 0.6, 30, "too little"),
        (1.0, 1.0, 3, "Too few"),
    ],
)
def test_a_verdict_on_agreement_follows_the_whole_interval(low, high, items, words):
    row = {"label": "Match", "units": 90, "alpha": high, "alpha_low": low, "alpha_high": high, "pairwise": 0.9}
    [verdict] = agreement_verdicts(ResultTable("", "", "", [], rows=[row]), items)
    assert words in verdict["verdict"]


@pytest.mark.parametrize(("low", "shown"), [(0.00379, "0.004"), (0.00042, "0.0004"), (0.02, "0.02"), (-0.001, "0.00")])
def test_an_interval_that_clears_zero_does_not_print_as_zero(low, shown):
    assert interval_in_words(Gap(0.31, low, 0.61, 0.047, 45, 55)) == f"{shown} to 0.61"
