from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from itertools import chain
from threading import Barrier, Event

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.campaigns import states
from annotation.models.answers import Answer, Page
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation, records
from tests.factories.books import make_book
from tests.factories.rater import SYSTEMS, Visitor, at_work, pair_campaign, rating_campaign
from tests.factories.short_tasks import picture_answers, set_answers, short_campaign

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def time_passes():
    Task.objects.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))


def places(campaign):
    return list(campaign.items.order_by("position").values_list("open_places", flat=True))


def all_at_once(actions):
    start = Barrier(len(actions))

    def act(action):
        start.wait()
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))


@pytest.mark.django_db(transaction=True)
def test_twenty_arrive_at_once_for_three_places():
    campaign = pair_campaign(raters_per_item=3, guidelines="")
    visitors = [Visitor(campaign.entry_path) for _ in range(20)]

    all_at_once([visitor.send for visitor in visitors])
    assert sorted(visitor.heading for visitor in visitors) == ["All places are taken"] * 17 + ["Pair 1 of 1"] * 3
    assert (Task.objects.count(), Participant.objects.count()) == (3, 3)

    all_at_once([visitor.answer for visitor in visitors if visitor.heading.startswith("Pair")])
    assert (Answer.objects.counted().count(), places(campaign)) == (3, [0])


@pytest.mark.django_db(transaction=True)
def test_racing_submits_of_one_page_store_it_once_and_lease_one_task():
    campaign = pair_campaign(texts=["One.", "Two.", "Three."])
    tabs = [Visitor(path) for path in [at_work(campaign).path] * 6]

    assert {reply.status_code for reply in all_at_once([tab.answer for tab in tabs])} == {200}
    assert (Page.objects.count(), tabs[0].participant.pages_done, places(campaign)) == (1, 1, [2, 2, 3])


@pytest.mark.django_db(transaction=True)
def test_eight_people_submit_during_a_large_import():
    campaign = pair_campaign(texts=[f"Text {n}." for n in range(300)], raters_per_item=8, items_per_rater=0)
    imported = Event()

    def load():
        try:
            return make_book(sections=200, subsections=5, paragraphs=10, figures=0).sections.count()
        finally:
            imported.set()

    def keep_answering(visitor):
        replies = []
        while not imported.wait(0.05) and visitor.heading.startswith("Pair"):
            replies.append(visitor.answer().status_code)
        return replies

    sections, *replies = all_at_once([load, *(partial(keep_answering, at_work(campaign)) for _ in range(8))])
    assert sections == 200
    assert Counter(chain(*replies)) == {200: Answer.objects.counted().count()}


def test_an_abandoned_place_is_offered_again_and_the_late_answer_is_surplus():
    campaign = pair_campaign(raters_per_item=1)
    slow = at_work(campaign)
    other = at_work(campaign)
    assert other.heading == "All places are taken"

    time_passes()
    other.open()
    other.answer()
    slow.answer()

    assert campaign.completion_code in slow.text
    assert list(Answer.objects.order_by("pk").values_list("page__task__surplus", flat=True)) == [False, True]
    assert Answer.objects.counted().get().page.task.participant == other.participant


def test_a_late_answer_counts_if_nobody_needed_the_place():
    campaign = pair_campaign(raters_per_item=2)
    slow = at_work(campaign)
    time_passes()
    at_work(campaign).answer()
    slow.answer()
    assert (Answer.objects.counted().count(), places(campaign)) == (2, [0])


def test_a_half_rated_section_stops_counting_when_its_lease_ends():
    campaign = rating_campaign(raters_per_item=1)
    at_work(campaign).answer()
    version = campaign.data_version()
    time_passes()
    allocation.release_expired()
    campaign.refresh_from_db()
    assert (Answer.objects.count(), Answer.objects.counted().count(), places(campaign)) == (6, 0, [1])
    assert campaign.data_version() != version


def test_each_item_gets_its_number_of_different_people_even_behind_their_cursor():
    campaign = pair_campaign(texts=["One.", "Two.", "Three."], raters_per_item=2, items_per_rater=0)
    at_work(campaign)
    first, second = at_work(campaign), at_work(campaign)
    time_passes()
    for visitor in (first, second):
        while visitor.heading.startswith("Pair"):
            visitor.answer()
    assert sorted(Answer.objects.counted().values_list("page__task__item__position", "page__task__participant")) == [
        (item, visitor.participant.pk) for item in range(3) for visitor in (first, second)
    ]


def test_four_raters_meet_each_system_once_in_each_position_even_after_a_dropout():
    campaign = rating_campaign(raters_per_item=4)
    at_work(campaign).answer()
    time_passes()
    for _ in range(4):
        visitor = at_work(campaign)
        for _ in SYSTEMS:
            visitor = Visitor(visitor.path)  # Nothing is remembered outside the database.
            visitor.answer()

    pages = Page.objects.filter(task__holds_place=True)
    assert sorted(pages.values_list("system", "position")) == sorted((s, n) for s in SYSTEMS for n in (1, 2, 3, 4))
    assert all(answer.item_picture.system == answer.page.system for answer in Answer.objects.all())


def test_excluding_reopens_places_deletes_nothing_and_can_be_undone():
    campaign = pair_campaign(texts=["One.", "Two.", "Three."], raters_per_item=1)
    visitor = at_work(campaign)
    visitor.answer()
    visitor.answer()

    records.exclude(visitor.participant, "Random answers")
    visitor.open()
    assert visitor.heading == "There are no more tasks for you"
    assert (Answer.objects.count(), Answer.objects.counted().count(), places(campaign)) == (2, 0, [1, 1, 1])

    at_work(campaign)
    records.reinstate(visitor.participant)
    visitor.open()
    assert visitor.heading == "Pair 3 of 3"
    tasks = visitor.participant.tasks.order_by("item__position").values_list("holds_place", "surplus")
    assert (list(tasks), places(campaign)) == ([(False, True), (True, False), (True, False)], [0, 0, 0])


def test_erasing_leaves_only_the_pseudonym():
    check = {"key": "c", "text": "Pick a", "choices": ["a", "b"], "correct": ["a"]}
    campaign = pair_campaign(raters_per_item=1, items_per_rater=1, attention_checks=[check])
    visitor = at_work(campaign)
    visitor.send({"spans": "4-9", "check": "b"})
    Participant.objects.update(external_id="ann@example.org", questionnaire={"age": "40"})
    person = visitor.participant

    records.erase(person)

    assert [model.objects.count() for model in (Task, Page, Answer, Check)] == [0, 0, 0, 0]
    assert (person.state, person.external_id, person.questionnaire, person.flags) == ("erased", "", {}, [])
    assert (places(campaign), visitor.client.get(visitor.path).status_code) == ([1], 404)


def test_pausing_lets_people_finish_their_task_and_closing_keeps_a_late_page_as_surplus():
    campaign = pair_campaign(texts=["One.", "Two."])
    paused, closed = at_work(campaign), at_work(campaign)
    campaign.state = "paused"
    campaign.save()
    paused.answer()
    assert paused.heading == "This study is paused"

    states.close(campaign)
    closed.answer()
    paused.open()
    assert campaign.completion_code in closed.text
    assert campaign.completion_code in paused.text
    assert list(Task.objects.order_by("pk").values_list("holds_place", "surplus")) == [(True, False), (False, True)]


def test_next_and_submit_take_the_same_queries_in_a_large_campaign():
    def queries(items):
        visitor = at_work(pair_campaign(texts=["The roof. The door."] * items))
        with CaptureQueriesContext(connection) as captured:
            visitor.client.post(visitor.form.action, visitor.hidden | {"spans": "4-8"}, headers={"HX-Request": "true"})
        return [query["sql"] for query in captured if "SAVEPOINT" not in query["sql"]]

    assert len(queries(2)) == len(queries(1000)) <= 14


def queries_of_a_pair():
    visitor = at_work(pair_campaign(texts=["The roof. The door."] * 2))
    with CaptureQueriesContext(connection) as captured:
        visitor.send({"spans": "4-8"})
    return list(captured)


def queries_of_a_short_task():
    visitor = at_work(short_campaign(2, items_per_rater=2))
    queries = []
    for answers_of in (picture_answers, set_answers):
        answers = answers_of(visitor)
        with CaptureQueriesContext(connection) as captured:
            visitor.send(answers)
        queries += captured
    return queries


@pytest.mark.parametrize("queries", [queries_of_a_pair, queries_of_a_short_task])
def test_next_and_submit_scan_no_table(queries):
    """Equal query counts would not notice a query that grows with the campaign."""
    captured = queries()
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        if not sqlite:
            cursor.execute("SET LOCAL enable_seqscan = off")
        for query in captured:
            if query["sql"].startswith("SELECT"):
                cursor.execute(f"EXPLAIN {'QUERY PLAN' if sqlite else ''} {query['sql']}")
                plan = str(cursor.fetchall())
                assert not any(step in plan for step in ("SCAN ", "TEMP B-TREE", "Seq Scan")), query["sql"]
