import pytest

from annotation.campaigns import jobs, people, states
from annotation.campaigns.editing import create_campaign, update_campaign
from annotation.campaigns.queries import campaigns_of, get_campaign
from annotation.models.campaigns import Campaign
from enrich_site.accounts.people import ensure_owner
from enrich_site.errors import InputError
from retrieval.models.images import RatingSummary
from tests.factories.rater import Visitor, at_work, make_campaign, make_participant, rating_campaign, record_page


def test_launching_freezes_what_raters_see_but_not_pay_or_consent(researcher, runs):
    campaign = create_campaign(researcher, "Pilot", runs=runs)
    update_campaign(campaign, researcher, raters_per_item=2)
    opened_before_launch = Campaign.objects.get()
    states.launch(campaign)

    for change in ({"guidelines": "New"}, {"sections": ["1.1"]}, {"raters_per_item": 9}, {"questionnaire": [1]}):
        with pytest.raises(InputError, match="Launching froze"):
            update_campaign(Campaign.objects.get(), researcher, **change)
    with pytest.raises(InputError, match="meanwhile"):
        update_campaign(opened_before_launch, researcher, guidelines="New")
    update_campaign(campaign, researcher, reward=3, consent="New terms", guidelines=campaign.guidelines)

    assert (campaign.reward, campaign.consent_version) == (3, 2)
    assert set(campaign.items.values_list("open_places", flat=True)) == {2}


@pytest.mark.parametrize("action", states.TRANSITIONS)
@pytest.mark.parametrize("state", Campaign.State.values)
def test_only_these_moves_are_possible(db, state, action):
    allowed = {
        ("draft", "launch"): "open",
        ("open", "pause"): "paused",
        ("open", "close"): "closed",
        ("paused", "resume"): "open",
        ("paused", "close"): "closed",
        ("closed", "resume"): "open",
    }
    campaign = make_campaign(state=state)

    if (state, action) in allowed:
        states.TRANSITIONS[action](campaign)
    else:
        with pytest.raises(InputError, match=state):
            states.TRANSITIONS[action](campaign)

    assert Campaign.objects.get().state == allowed.get((state, action), state)


def test_a_campaign_with_work_cannot_be_deleted(researcher, runs):
    untouched, started = create_campaign(researcher, "Pilot", runs=runs), rating_campaign()
    people.invite(untouched, ["Ann"])
    at_work(started)

    states.delete_campaign(untouched)
    with pytest.raises(InputError, match="Close it"):
        states.delete_campaign(started)

    assert list(Campaign.objects.all()) == [started]


def summary():
    return list(RatingSummary.objects.values_list("ratings", "relevance", "useful", "broken", "unfit"))


@pytest.mark.parametrize("quick", [500, 0])
def test_closed_campaigns_sum_up_their_pictures_and_follow_exclusions(db, monkeypatch, run_jobs, quick):
    monkeypatch.setattr(jobs, "FEW_PICTURES", quick)
    first, second = rating_campaign(systems=["gold"]), rating_campaign(systems=["gold"])
    answers = [
        (first, {"local_relevance": "irrelevant", "usefulness": "no", "flag": "unfit"}),
        (first, {"local_relevance": "relevant", "usefulness": "yes"}),
        (first, {"local_relevance": "undecided", "usefulness": "undecided"}),
        (second, {"local_relevance": "relevant", "usefulness": "yes"}),
    ]
    raters = [make_participant(campaign) for campaign, _ in answers]
    for rater, (campaign, values) in zip(raters, answers, strict=True):
        record_page(rater, campaign.items.get(), values, "gold")

    def after(action, subject):
        action(subject)
        run_jobs()
        return summary()

    assert after(states.close, first) == [(2, 2.0, 0.5, 0, 1)]
    assert after(states.close, second) == [(3, pytest.approx(7 / 3), pytest.approx(2 / 3), 0, 1)]
    assert after(people.exclude, raters[0]) == [(2, 3.0, 1.0, 0, 0)]
    assert after(people.erase, raters[1]) == [(1, 3.0, 1.0, 0, 0)]
    assert after(people.reinstate, raters[0]) == [(2, 2.0, 0.5, 0, 1)]


def test_the_owner_sees_only_campaigns_that_nobody_else_can_open(researcher, outsider):
    theirs, orphan, owner = make_campaign(researcher=researcher), make_campaign(), ensure_owner()

    assert (list(campaigns_of(researcher)), list(campaigns_of(outsider))) == ([theirs], [])
    assert list(campaigns_of(owner)) == [orphan]
    researcher.is_active = False
    researcher.save()
    assert list(campaigns_of(owner)) == [orphan, theirs]


def test_researchers_can_be_changed_but_not_to_editors_or_nobody(researcher, outsider, editor):
    campaign = make_campaign(researcher=researcher)

    for names in ([], ["researcher", "editor"]):
        with pytest.raises(InputError):
            people.set_researchers(campaign, names)
    people.set_researchers(campaign, ["outsider"])

    assert list(campaign.researchers.all()) == [outsider]


def test_an_invitation_is_made_once_and_opens_the_study(db):
    campaign = rating_campaign(recruitment="invitation")

    ann, bob = people.invite(campaign, ["ann@example.org", " ", " Bob  Stone "], "teachers")
    again = people.invite(campaign, ["ANN@example.org"])

    assert (again, bob.external_id, bob.group) == ([ann], "Bob Stone", "teachers")
    assert Visitor(ann.path).response.status_code == 200


def test_commands_find_a_campaign_by_slug_or_unambiguous_name(db):
    first = make_campaign(slug="one", name="Pilot")
    assert get_campaign("one") == get_campaign("pilot") == first
    make_campaign(slug="two", name="Pilot")
    with pytest.raises(InputError, match="two, one"):
        get_campaign("Pilot")
