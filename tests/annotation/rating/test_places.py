"""Who may hold a place, and for how long."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from annotation.campaigns import people, states
from annotation.campaigns.dashboard import dashboard
from annotation.models.answers import Page
from annotation.models.participants import Check, Participant, Task
from annotation.rating import allocation
from annotation.tasks.kind import default_settings
from tests.factories.rater import Visitor, at_work, pair_campaign

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]
FULL = "All places are taken"


def asking_consent(**settings):
    campaign = pair_campaign(guidelines="", **settings)
    campaign.set_consent("May we?")
    return campaign


def started(campaign):
    visitor = Visitor(campaign.entry_path)
    visitor.send()
    return visitor


def consenting(campaign):
    visitor = started(campaign)
    visitor.send({"agree": ""})
    return visitor


def invited(campaign, name):
    [person] = people.invite(campaign, [name])
    visitor = Visitor(person.path)
    visitor.send()
    return visitor


def minutes_pass(minutes):
    Participant.objects.update(idle_after=F("idle_after") - timedelta(minutes=minutes))
    Task.objects.update(expires_at=F("expires_at") - timedelta(minutes=minutes))


def test_nobody_holds_a_place_before_consent_and_a_class_behind_one_address_gets_in():
    campaign = asking_consent(raters_per_item=24)
    lurkers = [started(campaign) for _ in range(24)]
    for lurker in lurkers:
        lurker.open()
    assert (Task.objects.count(), dashboard(campaign).people_working) == (0, 0)

    assert {consenting(campaign).heading for _ in range(24)} == {"Pair 1 of 1"}
    lurkers[0].send({"agree": ""})
    assert lurkers[0].heading == FULL


def test_reloading_keeps_no_place_and_idle_people_cannot_hand_one_round():
    campaign = asking_consent(raters_per_item=2)
    idlers = [consenting(campaign), consenting(campaign)]
    assert Visitor(campaign.entry_path).heading == FULL
    for _ in range(allocation.IDLE_MINUTES + 1):
        minutes_pass(1)
        for idler in idlers:
            idler.open()
            idler.save(1, {})

    for _ in range(2):
        newcomer = consenting(campaign)
        assert newcomer.heading == "Pair 1 of 1"
        for idler in idlers:
            idler.open()
        newcomer.answer()
    assert [idler.heading for idler in idlers] == [FULL, FULL]
    assert campaign.answers.counted().count() == 2


def test_a_slow_reader_keeps_their_place_while_others_are_open_or_once_they_have_answered():
    campaign = asking_consent(texts=["One.", "Two."], raters_per_item=1, items_per_rater=1)
    reader = consenting(campaign)
    minutes_pass(allocation.IDLE_MINUTES + 1)
    consenting(campaign).answer()
    reader.save(1, {"spans": "0-3"})
    assert Visitor(campaign.entry_path).heading == FULL
    reader.send({"spans": "0-3"})
    assert campaign.answers.counted().count() == 2


def test_someone_who_waited_for_a_place_gets_an_idle_one():
    campaign = asking_consent(raters_per_item=1)
    waiting = started(campaign)
    consenting(campaign)
    waiting.send({"agree": ""})
    assert waiting.heading == FULL
    minutes_pass(allocation.IDLE_MINUTES + 1)
    waiting.open()
    assert waiting.heading == "Pair 1 of 1"


def test_invited_experts_have_places_of_their_own_beside_a_crowd():
    campaign = pair_campaign(texts=["One.", "Two."], raters_per_item=1, items_per_rater=1, guidelines="")
    early_expert = invited(campaign, "Expert A")
    for _ in range(2):
        started(campaign).answer()
    assert Visitor(campaign.entry_path).heading == FULL
    late_expert = invited(campaign, "Expert B")
    minutes_pass(campaign.lease_minutes + 1)
    allocation.release_expired()
    early_expert.answer()
    late_expert.answer()

    counted = campaign.answers.counted().values_list("page__task__item__position", flat=True)
    figures = dashboard(campaign)
    assert (sorted(counted), figures.places_done, figures.places) == ([0, 0, 1, 1], 4, 4)

    people.exclude(late_expert.participant)
    assert (campaign.answers.counted().count(), Visitor(campaign.entry_path).heading) == (3, FULL)
    people.reinstate(late_expert.participant)
    assert campaign.answers.counted().count() == 4


def test_invited_people_fill_the_open_places_first_and_none_is_turned_away():
    campaign = pair_campaign(recruitment="invitation", raters_per_item=1, guidelines="")
    slow = invited(campaign, "Expert A")
    assert campaign.items.get().open_places == 0
    minutes_pass(campaign.lease_minutes + 1)
    invited(campaign, "Expert B").answer()
    invited(campaign, "Expert C").answer()
    slow.answer()
    assert (campaign.answers.counted().count(), dashboard(campaign).places_done) == (3, 3)


def test_reinstating_says_that_work_is_surplus(researcher, researcher_client):
    campaign = pair_campaign(raters_per_item=1, researcher=researcher)
    visitor = at_work(campaign)
    visitor.answer()
    people.exclude(visitor.participant)
    at_work(campaign).answer()
    record = reverse("campaigns:rater", args=[campaign.slug, visitor.participant.pk])
    page = researcher_client.post(record, {"action": "reinstate"}, follow=True)
    assert "1 of their 1 finished task is surplus" in page.text


def test_an_old_tab_does_not_undo_a_colleagues_exclusion(researcher, researcher_client):
    campaign = pair_campaign(researcher=researcher)
    rater = at_work(campaign).participant
    people.exclude(rater, "Too fast")
    record = reverse("campaigns:rater", args=[campaign.slug, rater.pk])
    seen = researcher_client.get(record).context["version"].value
    people.exclude(rater, "Returned on Prolific")
    page = researcher_client.post(record, {"action": "reinstate", "version": seen}, follow=True)
    rater.refresh_from_db()
    assert (rater.excluded, "was changed after you opened the page" in page.text) == (True, True)


@pytest.mark.parametrize("pairs", [1, 2, 6, 45])
@pytest.mark.parametrize("items_per_rater", [0, 100])
def test_a_short_screening_shows_attention_checks(pairs, items_per_rater):
    checks = default_settings("screening")["attention_checks"]
    texts = ["A roof."] * pairs
    visitor = at_work(pair_campaign("screening", texts, items_per_rater=items_per_rater, attention_checks=checks))
    for _ in range(min(pairs, 3)):
        visitor.answer()
    assert Check.objects.exists()


def test_the_upgrade_repairs_what_races_left():
    campaign = pair_campaign(texts=["One."], raters_per_item=5)
    kept, excluded, erased, late, _ = visitors = [at_work(campaign) for _ in range(5)]
    for visitor in visitors[:4]:
        visitor.answer()
    states.close(campaign)
    Participant.objects.filter(pk=kept.participant.pk).update(pages_done=7)
    Participant.objects.filter(pk=excluded.participant.pk).update(excluded=True)
    Participant.objects.filter(pk=erased.participant.pk).update(state="erased", questionnaire={"age": "40"})
    Page.objects.filter(task__participant=late.participant).update(submitted_at=timezone.now())
    campaign.items.update(open_places=0)

    import_module("annotation.migrations.0006_repair_places").repair(apps, None)

    assert [answer.page.task.participant for answer in campaign.answers.counted()] == [kept.participant]
    assert (campaign.items.get().open_places, dashboard(campaign).places_done) == (4, 1)
    assert (kept.participant.pages_done, erased.participant.pages_done) == (1, 0)
    assert (erased.participant.questionnaire, erased.participant.tasks.count()) == ({}, 0)
    assert late.participant.tasks.get().surplus
