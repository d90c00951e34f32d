from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from tests.factories.rater import Visitor, at_work, pair_campaign

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("kind", "fields", "sentence"),
    [
        ("screening", {"expected_minutes": 1}, "It takes about 1 minute."),
        ("screening", {}, "It takes about 6 minutes."),  # 3 for the steps, and 0.15 for each of 20 pairs
        ("highlighting", {}, "It takes about 20 minutes."),  # 3, and 1.5 for each of 10, rounded up
        ("screening", {"items_per_rater": 0}, "Ten tasks take about 2 minutes, and you can stop"),
        ("highlighting", {"items_per_rater": 0}, "A task takes about 2 minutes, and you can stop"),
    ],
)
def test_the_welcome_page_says_how_long_it_takes(kind, fields, sentence):
    assert sentence in Visitor(pair_campaign(kind, texts=["Text."] * 20, **fields).entry_path).text


def undo(visitor):
    visitor.client.post(visitor.path, {"undo": ""})
    visitor.open()


def test_the_last_pair_can_be_undone_once_even_after_finish_here():
    campaign = pair_campaign("screening", texts=["One.", "Two.", "Three."], items_per_rater=0)
    visitor = at_work(campaign)
    visitor.answer()
    visitor.answer()
    visitor.client.post(visitor.path, {"stop": ""})
    undo(visitor)
    undo(visitor)
    assert (visitor.heading, visitor.participant.code) == ("Pair 2", "")
    assert (Answer.objects.count(), Task.objects.count()) == (1, 2)
    assert list(campaign.items.order_by("position").values_list("open_places", flat=True)) == [0, 0, 1]


@pytest.mark.parametrize("reason", ["late", "closed", "excluded", "highlighting"])
def test_a_finished_rater_s_answers_stay(reason):
    visitor = at_work(pair_campaign("highlighting" if reason == "highlighting" else "screening"))
    visitor.answer()
    if reason == "late":
        Participant.objects.update(finished_at=timezone.now() - timedelta(minutes=11))
    Campaign.objects.update(state="closed" if reason == "closed" else "open")
    Participant.objects.update(excluded=reason == "excluded")
    undo(visitor)
    assert "Undo last answer" not in visitor.text
    assert (visitor.participant.state, Answer.objects.count()) == ("finished", 1)
