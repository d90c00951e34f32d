"""A task of the short protocol, from the rater's link to the export and the results."""

import csv
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from lxml import html

from annotation.answer_export.files import export_lines
from annotation.campaigns.dashboard import reported_pictures
from annotation.models.participants import Task
from annotation.rating.pages import pages_behind
from annotation.results.files import get_table, methods
from annotation.tasks.kind import default_settings, kind_of
from tests.factories.rater import Visitor, at_work, make_participant, rating_campaign, record_page
from tests.factories.short_tasks import CHOSEN, page_of, picture_answers, rate_short, set_answers, short_campaign
from tests.factories.stats import study_of

pytestmark = pytest.mark.django_db


def exported(campaign):
    return list(csv.DictReader("".join(export_lines(campaign, "answers.csv")).splitlines()))


def test_every_system_gets_all_its_rows_and_each_says_where_it_came_from():
    campaign = short_campaign()
    rate_short(campaign, gold="3.earlier", local="2.same")

    rows = {(row["system"], row["image"], row["question"]): row for row in exported(campaign)}
    assert len(rows) == campaign.answers.count() == 7 * 6
    expected = {
        ("gold", "a", "local_relevance"): ("relevant", "shared"),
        ("joint", "a", "global_relevance"): ("relevant", "implied"),
        ("gold", "b", "global_relevance"): ("somewhat relevant", "own"),
        ("gold", "a", "global_redundancy"): ("no", "implied"),
        ("gold", "b", "local_redundancy"): ("no", "implied"),
        ("gold", "b", "global_redundancy"): ("no", "own"),
        ("gold", "c", "local_redundancy"): ("no", "own"),
        ("gold", "c", "global_redundancy"): ("yes", "own"),
        ("local", "d", "local_redundancy"): ("yes", "shared"),
        ("joint", "d", "global_redundancy"): ("yes", "shared"),
    }
    assert {key: (rows[key]["value"], rows[key]["basis"]) for key in expected} == expected
    judgement = rows["gold", "a", "usefulness"]["judgement"]
    assert {key for key, row in rows.items() if row["judgement"] == judgement} == {
        (system, "a", "usefulness") for system in CHOSEN
    }
    assert {(row["position"], row["protocol"]) for row in rows.values()} == {("", "short")}


def test_no_page_names_a_system_or_a_file():
    visitor = at_work(short_campaign(chosen={f"secret{name}": own for name, own in CHOSEN.items()}))
    hashes = [picture.image_id for picture in page_of(visitor).item_pictures]
    first = visitor.text
    visitor.send(picture_answers(visitor))
    assert len(hashes) == 4
    assert len(visitor.form.xpath(".//input[@value='none']")) == 2
    assert not any(secret in first + visitor.text for secret in ["secret", *hashes])


def test_half_a_task_counts_for_no_system_and_its_first_part_is_final():
    campaign = short_campaign()
    visitor = at_work(campaign)
    other_tab = Visitor(visitor.path)
    answers = picture_answers(visitor)
    visitor.send(answers)

    assert not campaign.pages.exists()
    assert other_tab.send(answers | {"0.usefulness": "undecided"}).status_code == 409
    assert other_tab.send(answers).status_code == 200
    assert visitor.send({}).status_code == 400
    assert visitor.send(set_answers(visitor, local=["2.same", "none"])).status_code == 400

    sets = set_answers(visitor)
    visitor.send(sets)
    assert other_tab.send(sets).status_code == 200
    assert campaign.pages.count() == 3


def test_relevance_to_the_section_is_needed_unless_it_follows():
    visitor = at_work(short_campaign())
    for relevant, status in [("abc", 400), ("abcd", 200)]:
        answers = {name: value for name, value in picture_answers(visitor, relevant).items() if "global" not in name}
        assert visitor.send(answers).status_code == status


def test_of_a_tap_in_one_tab_and_none_in_another_the_later_stands():
    visitor = at_work(short_campaign(chosen={"local": CHOSEN["local"]}))
    visitor.send(picture_answers(visitor))
    for sequence, value in enumerate(["none", "2.same", "none"], 1):
        assert visitor.save(sequence, {"set0": value, "touched.set0": value}).json()["answers"] == {"set0": [value]}


def test_the_second_part_is_skipped_when_nothing_can_repeat():
    campaign = short_campaign(2, {"gold": [(1, "a")], "local": [(1, "b")]}, items_per_rater=2)
    visitor = at_work(campaign)
    visitor.send(picture_answers(visitor))
    assert campaign.answers.count() == 12
    assert pages_behind(visitor.participant.tasks.get(finished=False)) == 2


def test_each_part_has_an_attention_check_and_the_pages_share_the_time():
    campaign = short_campaign(attention_checks=default_settings("rating")["attention_checks"])
    visitor = at_work(campaign)
    Task.objects.update(shown_at=F("shown_at") - timedelta(seconds=270))
    visitor.send(picture_answers(visitor) | {"check": "rarely"})
    Task.objects.update(shown_at=F("shown_at") - timedelta(seconds=30))
    visitor.send(set_answers(visitor) | {"check": "agree"})

    rater = visitor.participant
    assert list(rater.checks.order_by("number").values_list("passed", flat=True)) == [True, False]
    assert rater.flags == ["failed_attention"]
    assert sum(page.seconds for page in campaign.pages.all()) == pytest.approx(rater.seconds)
    assert "median time on a section in the short protocol was 5." in methods(study_of(campaign))


def test_hurrying_and_answering_all_alike_are_flagged():
    visitor = at_work(short_campaign(2, items_per_rater=2))
    for _ in range(2):
        visitor.send(picture_answers(visitor, relevant="abcd", useful="abcd"))
        visitor.send(set_answers(visitor))
    assert visitor.participant.flags == ["speeding", "identical_answers"]


def test_the_queries_do_not_grow_with_the_systems():
    counts = []
    for chosen in [{"gold": CHOSEN["gold"]}, CHOSEN]:
        visitor = at_work(short_campaign(chosen=chosen))
        visitor.send(picture_answers(visitor))
        answers = set_answers(visitor)
        with CaptureQueriesContext(connection) as queries:
            visitor.send(answers)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_agreement_counts_each_real_judgement_once_and_no_implied_one():
    campaign = short_campaign()
    rate_short(campaign, useful="a")
    rate_short(campaign, useful="")

    study = study_of(campaign)
    rows = {row["question"]: row for row in get_table(study, "agreement").rows if not row["aspect"]}
    assert {key: row["units"] for key, row in rows.items()} == {
        "local_relevance": 4,
        "local_redundancy": 2,
        "global_relevance": 3,
        "global_redundancy": 3,
        "usefulness": 4,
    }
    assert rows["usefulness"]["pairwise"] == pytest.approx(3 / 4)
    assert [row["shared"] for row in get_table(study, "raters").rows] == [16, 16]
    assert "raters gave 40, a further 24 share one of those, and 20 are implied" in methods(study)


def test_only_orders_that_raters_saw_are_analysed_and_pooling_is_said():
    campaign = short_campaign()
    rate_short(campaign)
    assert get_table(study_of(campaign), "position").rows == []
    assert "order in which systems" not in methods(study_of(campaign))

    paper = rating_campaign(systems=list(CHOSEN))
    record_page(make_participant(paper), paper.items.get(), {"usefulness": "yes"}, "gold")
    pooled = study_of(campaign, pool=paper.slug)
    assert [(row["position"], row["pages"]) for row in get_table(pooled, "position").rows] == [(1, 1)]
    assert "two protocols: one page from that of Singh" in methods(pooled)
    assert "time on a page in the paper's protocol was 60 seconds" in methods(pooled)


def test_one_report_of_a_shared_picture_is_one_report():
    campaign = short_campaign()
    visitor = at_work(campaign)
    index = [picture.name for picture in page_of(visitor).item_pictures].index("a")
    visitor.send(picture_answers(visitor) | {f"{index}.flag": "unfit"})
    visitor.send(set_answers(visitor))
    assert [(row["name"], row["unfit"]) for row in reported_pictures(campaign)] == [("a", 1)]


def test_the_estimate_of_minutes_counts_what_is_asked():
    campaign = short_campaign()
    short = kind_of(campaign).minutes_per_task(campaign)
    campaign.protocol = "paper"
    reading = 19 / 220
    assert kind_of(campaign).minutes_per_task(campaign) == pytest.approx(reading + 42 * 5 / 60)
    assert reading + 15 * 5 / 60 < short < reading + 19 * 5 / 60


def test_the_practice_asks_nothing_about_repeats(researcher, researcher_client):
    campaign = short_campaign(researcher=researcher, practice=default_settings("rating")["practice"])
    preview = f"/campaigns/{campaign.slug}/preview/"
    practice = researcher_client.get(preview, {"step": "practice"}).text
    assert "0.local_relevance" in practice
    assert "redundancy" not in practice
    assert 'name="set1"' in researcher_client.get(preview, {"step": "tasks", "done": 1}).text


def test_the_lists_count_tasks_and_not_their_parts(researcher, researcher_client):
    rate_short(short_campaign(researcher=researcher))
    for path in ("/campaigns/", reverse("results:list")):
        table = html.fromstring(researcher_client.get(path).text).xpath("//main//table")[0]
        cells = dict(zip(table.xpath(".//th/text()"), table.xpath(".//td"), strict=True))
        assert cells["Tasks done"].text == "1"
