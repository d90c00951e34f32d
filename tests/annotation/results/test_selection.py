"""Pooling and filters keep apart what differs, and reach everything that was collected."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models.participants import Task
from retrieval.books.editing import set_subject
from retrieval.models.books import Book
from retrieval.models.images import Collection
from tests.factories.rater import make_participant, pair_campaign, record_page
from tests.factories.stats import clear_win, rate, study_of

pytestmark = pytest.mark.django_db


def test_a_crowd_without_a_group_can_be_told_from_invited_experts(researcher, researcher_client):
    campaign = clear_win(2, researcher=researcher)
    rate(campaign, 0, make_participant(campaign, group="experts"), gold=2, joint=1)
    assert [study_of(campaign, group=group).size["raters"] for group in ("experts", "(none)")] == [1, 4]
    assert 'name="group" value="experts"' in researcher_client.get(f"/campaigns/{campaign.slug}/results/").text


def test_a_subject_that_a_book_gets_after_launch_can_be_filtered_by():
    campaign = clear_win(3)
    book = Book.objects.create(slug="cells", current=True, collection=Collection.objects.first())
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


@pytest.mark.parametrize(
    ("page", "query", "cleared", "left"),
    [
        ("pictures/", "question=usefulness&answer=relevant", "answer “relevant”", "question=usefulness"),
        ("pictures/", "image_type=graph+or+plot&position=1", "position “1”", "image_type=graph+or+plot"),
        ("", "book=atlas&book=buildings&group=pooled", "book “atlas”", "book=buildings"),
    ],
)
def test_a_choice_that_another_change_took_away_is_cleared_on_a_page_and_refused_by_the_api(
    researcher, researcher_client, api, page, query, cleared, left
):
    address = f"/campaigns/{clear_win(2, researcher=researcher).slug}/results/"
    shown = researcher_client.get(f"{address}{page}?{query}", follow=True)
    assert (shown.status_code, shown.redirect_chain[-1][0]) == (200, f"{address}{page}?{left}")
    assert f"has no {cleared}, so that choice was cleared" in shown.text
    assert api.get(f"/api{address}tables/pictures/?{query}").status_code == 400
