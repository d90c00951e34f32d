"""Pooling and filters keep apart what differs, and reach everything that was collected."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models.participants import Task
from annotation.results.verdicts import primary_result
from retrieval.books.editing import set_subject
from retrieval.models.books import Book
from retrieval.models.images import Collection
from tests.factories.rater import make_participant, pair_campaign, rating_campaign, record_page
from tests.factories.stats import clear_win, rate, rows_of, study_of

pytestmark = pytest.mark.django_db


def signed(runs, key="1.1", **fields):
    """One section, rated once, whose systems came from runs with these fields."""
    campaign = rating_campaign(1, tuple(runs), **fields)
    campaign.passages.update(key=key)
    for system in campaign.systems:
        run = {"system": system["name"].lower(), "book": "buildings@1", "encoder": "a", "bank": "9@x", "version": "1"}
        system["signature"] = "|".join(f"{name}:{value}" for name, value in (run | runs[system["name"]]).items())
    campaign.save()
    rate(campaign, 0, answers={"image_type": "table"}, **dict(zip(runs, (3, 2, 1), strict=False)))
    return campaign


@pytest.mark.parametrize(
    ("change", "key", "same"),
    [
        ({"version": "2"}, "1.1", True),
        ({"bank": "10@y"}, "2.1", True),
        ({"bank": "10@y"}, "1.1", False),
        ({"encoder": "b"}, "2.1", False),
    ],
)
def test_pooled_namesakes_are_one_system_only_with_the_same_settings(change, key, same):
    first = signed({"Gold": {}, "Joint": {}})
    signed({"Gold": change, "Joint": change}, key, slug="later")
    assert study_of(first, pool="later").ratings.systems == ["Gold", "Joint", *["Joint (later)"] * (not same)]


def test_imported_systems_are_not_the_runs_made_here_except_gold():
    live = signed({"Gold": {}, "Joint": {}})
    clear_win(2, slug="paper")
    assert study_of(live, pool="paper").ratings.systems == ["Gold", "Joint", "Joint (paper)"]


def test_two_systems_of_one_campaign_never_merge():
    fixed = {"question": "local_relevance", "systems": ["Joint", "joint"]}
    campaign = signed({"Joint": {}, "joint": {"system": "uploaded"}}, slug="own", primary_comparison=fixed)
    [row] = rows_of(campaign)
    assert (row["better"], row["worse"], row["difference"], row["primary"]) == ("Joint", "Joint (own)", 1, "yes")
    assert primary_result(study_of(campaign))["verdict"] == "One section is too few to tell."


def test_picture_types_know_gold_under_any_name_and_leave_curated_pictures_out():
    campaign = signed({"Gold (run 7)": {"system": "gold"}, "Curated": {}, "Joint": {}})
    assert {row["source"]: row["mean"] for row in rows_of(campaign, "types")} == {"gold": 3, "automatic": 1}
    assert [row["system"] for row in rows_of(campaign, "pictures", system="gold")] == ["Gold (run 7)"]


def test_a_crowd_without_a_group_can_be_told_from_invited_experts(researcher, researcher_client):
    campaign = clear_win(2, researcher=researcher)
    rate(campaign, 0, make_participant(campaign, group="experts"), gold=2, joint=1)
    assert [study_of(campaign, group=group).size["raters"] for group in ("experts", "(none)")] == [1, 4]
    assert 'name="group" value="experts"' in researcher_client.get(f"/campaigns/{campaign.slug}/results/").text


def test_a_subject_that_a_book_gets_after_launch_can_be_filtered_by():
    campaign, book = (
        clear_win(3),
        Book.objects.create(slug="cells", current=True, collection=Collection.objects.first()),
    )
    campaign.passages.update(subject="")
    campaign.passages.filter(key="1.1").update(book=book.slug)
    assert study_of(campaign).options["subject"] == {}
    set_subject(book, "science")
    assert [study_of(campaign, subject=subject).size["sections"] for subject in ("science", "(none)")] == [1, 2]


def test_pairs_from_one_file_keep_their_own_subjects():
    campaign = pair_campaign("screening", texts=["A door.", "A cell."])
    for item, subject in zip(campaign.items.all(), ["art", "biology"], strict=True):
        campaign.passages.filter(items=item).update(book="", key="p1", subject=subject)
        record_page(make_participant(campaign), item, {"match": "yes"})
    assert [study_of(campaign, subject=subject).size["items"] for subject in ("art", "biology")] == [1, 1]


def test_pages_stop_counting_as_soon_as_their_lease_has_run_out():
    campaign = clear_win(2)
    leaver = rate(campaign, 0, gold=1)
    lease = Task.objects.filter(participant=leaver)
    lease.update(finished=False, shown_at=timezone.now(), expires_at=timezone.now() + timedelta(minutes=1))
    assert study_of(campaign).size["raters"] == 5
    lease.update(expires_at=timezone.now() - timedelta(minutes=1))
    assert study_of(campaign).size["raters"] == 4
