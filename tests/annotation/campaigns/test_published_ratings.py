"""The ratings here are simulated."""

import pytest

from annotation.campaigns import people, states
from retrieval.models.refits import RatedPicture, RatingSet
from tests.factories.rater import make_participant, rating_campaign, record_page


@pytest.fixture
def campaign(researcher):
    campaign = rating_campaign(systems=["A"], researcher=researcher)
    for relevance, useful in (("relevant", "yes"), ("somewhat relevant", "no"), ("undecided", "undecided")):
        answers = {"local_relevance": relevance, "usefulness": useful}
        record_page(make_participant(campaign), campaign.items.get(), answers, system="A")
    states.close(campaign)
    return campaign


def test_only_a_closed_campaigns_counted_answers_are_published(campaign):
    assert RatedPicture.objects.get().fit == (1 + 1 + 0.5 + 0) / 4
    people.exclude(campaign.participants.order_by("pk").first())
    assert RatedPicture.objects.get().fit == (0.5 + 0) / 2
    states.resume(campaign)
    assert not RatingSet.objects.exists()


def test_they_follow_the_campaigns_researchers(campaign, outsider, api, outsider_client):
    def counts():
        return [client.get("/api/training/rating-sets/").json()["count"] for client in (api, outsider_client)]

    assert counts() == [1, 0]
    people.set_researchers(campaign, [outsider.username])
    assert counts() == [0, 1]
