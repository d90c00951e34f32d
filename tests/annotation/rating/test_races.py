"""Raters and a researcher do everything at once. Afterwards places, counters and exports must agree."""

import csv
import io
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.answer_export.files import export_lines
from annotation.campaigns import people, states
from annotation.campaigns.dashboard import dashboard
from annotation.models.answers import Page
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rating.locking import locked
from enrich_site.errors import InputError
from tests.factories.rater import Visitor, at_work, pair_campaign, rating_campaign

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgres]
ROLE = {"key": "role", "text": "What do you do?", "choices": ["teach", "study"]}
SETTINGS = {"raters_per_item": 3, "items_per_rater": 0, "guidelines": "", "questionnaire": [ROLE]}
CAMPAIGNS = {
    "rating": lambda: rating_campaign(sections=5, systems=["gold", "local"], **SETTINGS),
    "screening": lambda: pair_campaign("screening", ["A roof."] * 10, **SETTINGS),
    "highlighting": lambda: pair_campaign("highlighting", ["A roof."] * 10, **SETTINGS),
}
RATER_THREADS = 4
ACTIONS = 30


def rater_acts(visitor, chance):
    """One action of whatever the page allows. Returns the reply's status."""
    if not visitor.page.xpath("//main//form"):
        return visitor.open().status_code
    if "I do not agree" in visitor.text:
        return visitor.send({"decline" if chance.random() < 0.2 else "agree": ""}).status_code
    if "Was that a slip?" in visitor.text:
        return visitor.send({"reconsider": ""}).status_code
    if "page" not in visitor.hidden:
        return visitor.answer().status_code

    action = chance.choices(["submit", "twice", "draft", "reload", "back", "stop"], [10, 2, 3, 1, 2, 1])[0]
    if action in ("back", "stop"):
        visitor.client.post(visitor.path, {action: visitor.hidden["page"]})
        return visitor.open().status_code
    if action == "reload":
        return visitor.open().status_code
    if action == "draft":
        return visitor.save(chance.randrange(1, 100), visitor.answers()).status_code
    if action == "twice":
        visitor.client.post(visitor.form.action, visitor.hidden | visitor.answers())
    return visitor.answer().status_code


def raters_come_and_go(campaign, chance, seen_paths):
    visitor = Visitor(campaign.entry_path)
    for _ in range(ACTIONS):
        status = rater_acts(visitor, chance)
        assert status < 500
        if visitor.path.startswith("/rate/"):
            seen_paths.append(visitor.path)
        if status != 200 or not visitor.page.xpath("//main//form"):
            # Sometimes a second tab of someone who is working in another thread.
            second_tab = seen_paths and chance.random() < 0.4
            visitor = Visitor(chance.choice(seen_paths) if second_tab else campaign.entry_path)


def researcher_acts(campaign_id, chance, seen_paths, erased):
    for number in range(ACTIONS):
        campaign = Campaign.objects.get(pk=campaign_id)
        rater = chance.choice([*campaign.participants.order_by("-pk")[:6]] or [None])
        action = chance.choice(["exclude", "reinstate", "reinstate", "erase", "invite", "lapse", "pause", "close"])
        with suppress(InputError):
            if action in ("pause", "close"):
                states.TRANSITIONS[action](campaign)
                assert_nothing_counts_after_closing(campaign)
                states.resume(campaign)
            elif action == "invite":
                seen_paths.extend(person.path for person in people.invite(campaign, [f"Expert {number}"]))
            elif rater and action == "lapse":
                with locked(campaign):
                    past = timezone.now() - timedelta(seconds=1)
                    rater.tasks.exclude(expires_at=None).update(expires_at=past)
            elif rater:
                getattr(people, action)(rater)
                if action == "erase":
                    erased.append(rater.pk)


def assert_nothing_counts_after_closing(campaign):
    if campaign.closed_at:
        assert not campaign.pages.filter(task__holds_place=True, submitted_at__gt=campaign.closed_at).exists()
        assert not Task.objects.filter(holds_place=True, finished=False).exists()


def exported(campaign, name):
    return list(csv.DictReader(io.StringIO("".join(export_lines(campaign, name)))))


def assert_everything_agrees(campaign, erased):
    figures = dashboard(campaign)
    held = Task.objects.filter(holds_place=True)
    holders = Counter(held.filter(extra=False).values_list("item", flat=True))
    for item in campaign.items.all():
        assert item.open_places == campaign.raters_per_item - holders[item.pk]
    assert not held.filter(participant__excluded=True).exists()
    assert not held.filter(finished=False, expires_at=None).exists()
    assert not held.filter(participant__consent_version=0).exists()

    for person in campaign.participants.all():
        assert person.pages_done == Page.objects.filter(task__participant=person).count()
        assert person.tasks_done == person.tasks.filter(finished=True).count()
    for person in Participant.objects.filter(pk__in=erased):
        assert (person.state, person.questionnaire, person.consented_at) == ("erased", {}, None)
        assert not person.tasks.exists()

    counted = [row for row in exported(campaign, "answers.csv") if row["counted"] == "True"]
    pages = {(row["rater"], row["item"], row["position"]) for row in counted}
    last_position = str(len(campaign.systems) or 1)
    assert figures.places_done == sum(position == last_position for _, _, position in pages)
    assert len(pages) == Page.objects.filter(task__holds_place=True).count()


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(CAMPAIGNS)))
def test_places_counters_and_exports_agree(seed, kind):
    campaign = CAMPAIGNS[kind]()
    campaign.set_consent("May we?")
    seen_paths = []
    erased = []

    def act(number):
        chance = random.Random(100 * seed + number)
        try:
            if number == RATER_THREADS:
                researcher_acts(campaign.pk, chance, seen_paths, erased)
            else:
                raters_come_and_go(campaign, chance, seen_paths)
        finally:
            connection.close()

    with ThreadPoolExecutor(RATER_THREADS + 1) as pool:
        list(pool.map(act, range(RATER_THREADS + 1)))
    campaign.refresh_from_db()
    assert campaign.pages.exists()
    assert_everything_agrees(campaign, erased)

    # No place was lost: once everyone else has gone, new raters can fill them all.
    Task.objects.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))
    campaign.set_consent("")
    for _ in range(campaign.raters_per_item):
        visitor = at_work(campaign)
        while visitor.page.xpath("//form[@id='task-form']"):
            visitor.answer()
    Participant.objects.exclude(state="erased").update(consent_version=1)
    assert_everything_agrees(campaign, erased)
    figures = dashboard(campaign)
    assert figures.places_done == figures.places >= campaign.items.count() * campaign.raters_per_item
