"""Verdicts of a campaign that is under way, and a campaign that stops itself."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone
from scipy import stats

from annotation.campaigns import states
from annotation.kinds.jobs import check_primary_comparison, queue_check
from annotation.models.campaigns import Campaign
from annotation.models.participants import Task
from annotation.results.citing import main_sentence
from annotation.results.files import methods
from annotation.results.verdicts import primary_result
from tests.factories.rater import at_work, make_campaign, rating_campaign
from tests.factories.stats import rate, rows_of, study_of

pytestmark = pytest.mark.django_db
TWO = ("gold", "joint")
PRIMARY = {"question": "local_relevance", "systems": list(TWO)}
MODEST_GAPS = [1, 0, 1, 1, 0, 1, 0, 1, 1, 0]


def with_gaps(gaps, sections, **fields):
    campaign = rating_campaign(sections, TWO, raters_per_item=1, primary_comparison=PRIMARY, **fields)
    for section, gap in enumerate(gaps):
        rate(campaign, section, gold=3, joint=3 - gap)
    return campaign


def self_stopping(gaps, **fields):
    return with_gaps(gaps, 20, sequential=True, design={"stop_when_settled": True}, **fields)


def finish(rater):
    for _ in TWO:
        rater.answer()


def test_a_gap_that_convinces_at_the_end_does_not_midway_even_after_closing():
    complete = with_gaps(MODEST_GAPS, sections=10, sequential=True)
    midway = with_gaps(MODEST_GAPS, sections=20, sequential=True)
    states.close(midway)

    assert [study_of(campaign).progress for campaign in (complete, midway)] == [1, 0.5]
    assert [rows_of(campaign)[0]["significant"] for campaign in (complete, midway)] == ["yes", "no"]
    assert rows_of(midway)[0]["section_ci_low"] < 0 < rows_of(complete)[0]["section_ci_low"]
    assert "holds 50% of the planned ratings" in methods(study_of(midway))
    assert "closed before its planned end" in main_sentence(study_of(midway))
    states.close(complete)
    assert "planned end" not in main_sentence(study_of(complete))


def test_a_campaign_that_closed_before_keeps_the_plain_test():
    campaign = with_gaps(MODEST_GAPS, sections=20, state="closed")
    assert study_of(campaign).progress is None
    assert rows_of(campaign)[0]["section_p"] == pytest.approx(stats.ttest_1samp(MODEST_GAPS, 0).pvalue)
    assert "monitoring" not in methods(study_of(campaign))
    states.resume(campaign)
    assert study_of(campaign).progress == 0.5


def test_launching_and_upgrading_mark_the_campaigns_that_can_be_watched():
    made = [make_campaign(state=state) for state in ("draft", "open", "paused", "closed")]
    import_module("annotation.migrations.0013_allow_for_looks").mark_running_campaigns(apps, None)
    assert list(Campaign.objects.order_by("pk").values_list("sequential", flat=True)) == [False, True, True, False]
    states.launch(made[0])
    assert made[0].sequential


def test_a_filter_has_the_progress_of_its_own_sections():
    campaign = with_gaps(MODEST_GAPS, sections=20)
    campaign.passages.filter(items__position__gte=9).update(book="later")
    assert [study_of(campaign, book=book).progress for book in ("buildings", "later")] == [1, 1 / 11]


def test_a_settled_campaign_lets_its_raters_finish_and_then_closes(researcher, researcher_client, run_jobs):
    campaign = self_stopping([2] * 14, researcher=researcher)
    assert "stops itself as soon as" in researcher_client.get(campaign.get_absolute_url()).text
    quick = at_work(campaign)
    slow = at_work(campaign)
    Campaign.objects.update(items_per_rater=5)
    slow.answer()
    finish(quick)  # and is given another section
    campaign.refresh_from_db()
    assert (campaign.state, check_primary_comparison.jobs().count()) == ("open", 1)

    run_jobs()
    assert "Stopping: the primary comparison has a winner" in researcher_client.get(campaign.get_absolute_url()).text
    assert at_work(campaign).heading == "All places are taken"
    slow.answer()
    finish(quick)
    assert campaign.completion_code in slow.text and campaign.completion_code in quick.text

    run_jobs()
    study = study_of(campaign)
    assert (campaign.state, study.size["sections"], primary_result(study)["significant"]) == ("closed", 17, True)
    assert "It stopped itself" in researcher_client.get(campaign.get_absolute_url()).text
    assert "stopped once the primary comparison was significant" in methods(study)
    assert "stopped early by a rule fixed in advance" in main_sentence(study)


def test_it_goes_on_if_the_last_answers_unsettle_it(run_jobs):
    campaign = self_stopping([2] * 6 + [1])
    rater = at_work(campaign)
    queue_check(campaign)
    run_jobs()
    campaign.refresh_from_db()
    assert campaign.is_stopping

    finish(rater)  # with no gap
    run_jobs()
    campaign.refresh_from_db()
    assert (campaign.state, campaign.settled_at) == ("open", None)


def test_a_rater_who_left_does_not_keep_it_from_closing(researcher, researcher_client, run_jobs):
    campaign = self_stopping([2] * 12 + [1], researcher=researcher)
    at_work(campaign)
    queue_check(campaign)
    run_jobs()
    Task.objects.filter(finished=False).update(expires_at=timezone.now() - timedelta(minutes=1))
    researcher_client.get(campaign.get_absolute_url())
    run_jobs()
    campaign.refresh_from_db()
    assert campaign.state == "closed"

    states.resume(campaign)
    queue_check(campaign)
    run_jobs()
    campaign.refresh_from_db()
    assert (campaign.state, campaign.settled_at) == ("open", None)


@pytest.mark.parametrize(("gaps", "design"), [(MODEST_GAPS, {"stop_when_settled": True}), ([2] * 12 + [1], {})])
def test_it_runs_on_unless_it_is_settled_and_meant_to_stop(run_jobs, gaps, design):
    campaign = with_gaps(gaps, 20, design=design)
    finish(at_work(campaign))
    run_jobs()
    campaign.refresh_from_db()
    assert campaign.state == "open"
