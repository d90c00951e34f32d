from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.campaigns.dashboard import dashboard, reported_pictures
from annotation.campaigns.people import exclude
from annotation.models.items import Item
from annotation.models.participants import Task
from tests.factories.rater import PARAGRAPH, at_work, make_participant, pair_campaign, record_page


def test_places_time_and_pay(db):
    campaign = pair_campaign("screening", [PARAGRAPH] * 4, raters_per_item=3, items_per_rater=2, reward=2)
    items, now = list(campaign.items.all()), timezone.now()
    for minutes, seconds in ((10, 30), (20, 90)):
        done = {"state": "finished", "started_at": now - timedelta(minutes=minutes), "finished_at": now}
        rater = make_participant(campaign, **done)
        for item in items[:2]:
            record_page(rater, item, {"match": "yes"}, seconds=seconds)
    spammer = make_participant(campaign, flags=["speeding"])
    record_page(spammer, items[3], {"match": "yes", "flag": "broken"}, seconds=1)
    exclude(spammer)
    at_work(campaign)
    Task.objects.filter(participant=at_work(campaign).participant).update(expires_at=now)

    figures = dashboard(campaign)

    assert (figures.places, figures.places_done, figures.places_in_progress) == (12, 4, 1)
    assert (figures.people_needed, figures.cost) == (6, 12)
    assert (figures.people_finished, figures.people_flagged, figures.people_excluded) == (2, 1, 1)
    assert (figures.seconds_per_task, figures.minutes_per_person, figures.hourly_pay) == (60, 15, 8)
    assert [(row["broken"], row["unfit"]) for row in reported_pictures(campaign)] == [(1, 0)]


def test_the_people_needed_fill_every_item(db):
    campaign = pair_campaign("screening", [PARAGRAPH] * 3, raters_per_item=3, items_per_rater=2)
    for _ in range(dashboard(campaign).people_needed):
        visitor = at_work(campaign)
        while visitor.heading.startswith("Pair"):
            visitor.answer()
        assert visitor.participant.tasks_done
    assert dashboard(campaign).places_done == 9


@pytest.mark.postgres
def test_the_dashboard_takes_the_same_queries_for_1000_items_as_for_100000(researcher, researcher_client):
    counts = []
    for size, raters in ((1000, 1), (100_000, 12)):
        campaign = pair_campaign("screening", researcher=researcher)
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {Item._meta.db_table} (campaign_id, passage_id, open_places, position) "
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %s) "
                "SELECT %s, %s, 1, i FROM n",
                [size, campaign.pk, campaign.passages.get().pk],
            )
        for item in campaign.items.all()[:raters]:
            record_page(make_participant(campaign), item, {"match": "yes"})
        with CaptureQueriesContext(connection) as queries:
            page = researcher_client.get(campaign.get_absolute_url())
        assert f"{raters} of {size:,}" in page.text
        counts.append(len(queries))

    assert counts[0] == counts[1]
