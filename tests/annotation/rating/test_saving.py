from datetime import timedelta

import pytest
from django.db.models import F

from annotation.campaigns import states
from annotation.models.answers import Answer, Page, Span
from annotation.models.participants import Check, Task
from annotation.rating import records
from annotation.tasks.kind import default_settings
from tests.factories.rater import PARAGRAPH, SYSTEMS, at_work, make_participant, pair_campaign, rating_campaign

pytestmark = pytest.mark.django_db
LOCAL = {"0.local_relevance": "relevant", "0.local_redundancy": "no", "0.image_type": ["table", "natural image"]}
GLOBAL = {"0.global_relevance": "undecided", "0.global_redundancy": "yes", "0.usefulness": "yes"}


def stored():
    return {answer.question: (answer.value, answer.score) for answer in Answer.objects.all()}


def checked(visitor):
    return {(field.name, field.get("value")) for field in visitor.form.xpath(".//input[@checked][@value!='']")}


def test_a_page_is_stored_with_its_scores():
    at_work(rating_campaign()).send(LOCAL | GLOBAL)
    assert stored() == {
        "local_relevance": ("relevant", 3),
        "local_redundancy": ("no", 2),
        "image_type": ("natural image|table", None),
        "global_relevance": ("undecided", None),
        "global_redundancy": ("yes", 1),
        "usefulness": ("yes", 2),
    }


@pytest.mark.parametrize("build", [rating_campaign, pair_campaign])
def test_a_submit_whose_reply_was_lost_succeeds_again_and_is_stored_once(build):
    visitor = at_work(build())
    action, form = visitor.form.action, visitor.hidden | visitor.answers()
    replies = [visitor.client.post(action, form, headers={"HX-Request": "true"}) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 200]
    assert (Page.objects.count(), visitor.participant.pages_done) == (1, 1)


def test_drafts_out_of_order_keep_the_latest_and_never_touch_a_submitted_page():
    visitor = at_work(rating_campaign())
    first_page = visitor.hidden
    visitor.save(2, {"0.local_relevance": "irrelevant"})
    visitor.save(1, {"0.local_relevance": "somewhat relevant"})
    visitor.open()
    assert checked(visitor) == {("0.local_relevance", "irrelevant")}

    visitor.send(LOCAL | GLOBAL)
    assert visitor.save(3, {"page": first_page["page"], "0.local_relevance": "irrelevant"}).status_code == 409
    visitor.open()
    assert (stored()["local_relevance"], checked(visitor)) == (("relevant", 3), set())


def test_global_answers_before_the_local_ones_are_refused():
    visitor = at_work(rating_campaign(pictures=2))
    assert visitor.save(1, GLOBAL).status_code == 400
    assert visitor.save(2, LOCAL | GLOBAL).status_code == 400  # The second picture is still open.
    assert visitor.send(GLOBAL).status_code == 400
    assert (Task.objects.get().draft, stored()) == ({}, {})


@pytest.mark.parametrize(
    "change",
    [{"0.usefulness": ""}, {"0.usefulness": "perhaps"}, {"0.usefulness": ["yes", "no"]}, {"page": "999.1"}],
)
def test_an_incomplete_or_impossible_page_is_refused_and_the_draft_stays(change):
    visitor = at_work(rating_campaign())
    visitor.save(1, LOCAL)
    assert visitor.send(LOCAL | GLOBAL | change).status_code == 400
    assert (len(Task.objects.get().draft), stored()) == (3, {})


def test_a_broken_picture_needs_no_rating_but_an_unfit_one_does():
    visitor = at_work(rating_campaign())
    assert visitor.send({"0.flag": "unfit"}).status_code == 400
    visitor.send({"0.flag": "broken"})
    assert stored() == {"flag": ("broken", None)}


def test_a_system_without_pictures_is_an_empty_page():
    campaign = rating_campaign(systems=["gold"])
    campaign.items.get().item_pictures.all().delete()
    visitor = at_work(campaign)
    assert "no pictures" in visitor.text
    visitor.send()
    assert campaign.completion_code in visitor.text


def test_a_researchers_own_questions_are_asked_and_stay_text():
    questions = [
        {"key": "beauty", "text": "<b>Pretty?</b>", "kind": "scale"},
        {"key": "comment", "text": "Anything else?", "kind": "text", "scope": "page"},
    ]
    visitor = at_work(rating_campaign(questions=questions, guidelines="<script>x</script> ![a](//example.org/a.png)"))
    visitor.save(1, {"page.comment": "</textarea><i>"})
    visitor.open()
    assert visitor.form.inputs["page.comment"].value == "</textarea><i>"
    assert not visitor.page.xpath("//legend/b | //body//script | //dialog[@id='guidelines']//img")

    visitor.send({"0.beauty": "4", "page.comment": 'Größe, "细胞"\r\nnext'})
    assert stored() == {"beauty": ("4", 4), "comment": ('Größe, "细胞"\nnext', None)}
    assert Answer.objects.get(question="comment").item_picture is None


def test_raters_are_blind():
    campaign = rating_campaign(name="Gold against the rest")
    visitor, shown = at_work(campaign), []
    item_pictures = list(campaign.items.get().item_pictures.all())
    secrets = [
        campaign.name,
        campaign.slug,
        "gold",
        "joint",
        "photo-",
        *(item_picture.image_id for item_picture in item_pictures),
    ]
    for _ in SYSTEMS:
        [url] = visitor.form.xpath(".//img/@src")
        picture = visitor.client.get(url)
        assert not [secret for secret in secrets if secret.lower() in f"{visitor.text}{picture.headers}".lower()]
        shown.append((visitor.answers().keys(), picture.content))
        assert visitor.client.get(url.replace(f"/{len(shown)}/0/", f"/{len(shown) + 1}/0/")).status_code == 404
        visitor.answer()
    assert all(names == shown[0][0] for names, _ in shown)
    assert len({content for _, content in shown}) == 4


def test_a_rater_reaches_only_their_own_work():
    campaign = pair_campaign()
    one, other = at_work(campaign), at_work(campaign)
    [url] = one.form.xpath(".//img/@src")
    assert other.client.get(url.replace(one.path, other.path)).status_code == 404
    assert other.send(one.hidden | one.answers()).status_code == 400
    assert not Page.objects.exists()


def test_a_failed_attention_check_saved_three_times_is_one_failure():
    checks = default_settings("rating")["attention_checks"][:1]
    visitor = at_work(pair_campaign(items_per_rater=1, attention_checks=checks))
    action, form = visitor.form.action, visitor.hidden | {"spans": "4-9", "check": "always"}
    for sequence in (1, 2, 3):
        visitor.save(sequence, form)
    for _ in range(3):
        visitor.client.post(action, form)
    assert list(Check.objects.values_list("answers", "passed")) == [({"pick_rarely": "always"}, False)]
    assert (visitor.participant.failed_checks, "failed_attention" in visitor.participant.flags) == (1, True)
    assert list(stored()) == ["highlight"]


@pytest.mark.parametrize(
    ("seconds", "picks", "flags"), [(0, [0, 1], ["speeding"]), (90, [0, 0], ["identical_answers"]), (90, [0, 1], [])]
)
def test_flags_for_speeding_and_identical_answers(seconds, picks, flags):
    visitor = at_work(rating_campaign(pictures=4))
    for pick in picks:
        Task.objects.update(shown_at=F("shown_at") - timedelta(seconds=seconds))
        visitor.answer(pick)
    assert visitor.participant.flags == flags


def test_a_whole_paragraph_highlight_is_kept_and_flagged():
    visitor = at_work(pair_campaign())
    visitor.send({"spans": f"0-{len(PARAGRAPH)}"})
    assert (Span.objects.get().text, Page.objects.get().whole_paragraph) == (PARAGRAPH[:-1], True)
    assert "whole_paragraph" in visitor.participant.flags


@pytest.mark.parametrize("show", [False, True])
def test_a_models_guess_is_shown_only_when_asked_for_and_then_recorded(show):
    campaign = pair_campaign(show_guess=show)
    campaign.items.update(guess=[[16, 33]])
    visitor = at_work(campaign)
    assert visitor.form.xpath(".//@data-guess") == ["16-33" if show else ""]
    visitor.answer()
    assert (Page.objects.get().guess_shown, stored()) == (show, {"highlight": ("nothing", None)})


def test_the_api_refuses_a_span_outside_the_text_and_takes_a_good_one(client):
    campaign = pair_campaign(texts=["Red doors."])
    url = f"/api{make_participant(campaign).path}"
    task = client.get(url).json()
    assert (task["text"], client.get(task["pictures"][0]["url"]).status_code) == ("Red doors.", 200)

    def post(**fields):
        return client.post(url, {"page": task["page"], **fields}, content_type="application/json")

    assert "[5, 999)" in post(spans=[[5, 999]]).json()["detail"]
    for fields in ({"spans": [[5, 999]]}, {}, {"spans": [[0, 3]], "answers": {"0.highlight": ["nothing"]}}):
        assert post(**fields).status_code == 400
    for _ in range(2):
        assert post(spans=[[5, 7]]).json() == {"state": "finished", "code": campaign.completion_code}
    assert list(Span.objects.values_list("start", "end", "text")) == [(4, 9, "doors")]


def test_the_api_does_not_skip_consent_or_reveal_a_checks_answer(client):
    campaign = pair_campaign(items_per_rater=1, attention_checks=default_settings("rating")["attention_checks"])
    url = f"/api{make_participant(campaign).path}"
    assert "correct" not in client.get(url).text
    campaign.set_consent("May we?")
    assert client.get(url).status_code == 403


@pytest.mark.postgres
def test_a_screener_takes_a_slip_back_once_and_a_failed_check_stands():
    check = {"key": "a", "text": "Choose b.", "choices": ["a", "b"], "correct": ["b"]}
    campaign = pair_campaign("screening", texts=["One.", "Two.", "Three."], items_per_rater=3, attention_checks=[check])
    visitor = at_work(campaign)
    visitor.send({"0.match": "yes"})
    visitor.send({"0.match": "no", "0.flag": "unfit", "check": "a"})
    campaign.refresh_from_db()
    version, back = campaign.data_version(), {"back": visitor.hidden["page"]}
    for _ in range(2):
        visitor.client.post(visitor.path, back)
    visitor.open()
    assert (visitor.heading, visitor.hidden["0.match"], checked(visitor)) == (
        "Pair 2 of 3",
        "no",
        {("0.flag", "unfit")},
    )
    assert list(campaign.items.order_by("position").values_list("open_places", flat=True)) == [0, 0, 1]
    visitor.send({"0.match": "yes", "0.flag": "", "check": "b"})
    campaign.refresh_from_db()
    assert campaign.data_version() != version
    visitor.send({"0.match": "no"})
    assert list(Answer.objects.counted().order_by("pk").values_list("value", flat=True)) == ["yes", "yes", "no"]
    person = visitor.participant
    assert (person.state, person.pages_done, person.failed_checks) == ("finished", 3, 1)


def test_work_sent_after_closing_stays_surplus_through_an_exclusion():
    campaign = pair_campaign("screening")
    visitor = at_work(campaign)
    states.close(campaign)
    visitor.answer()
    records.exclude(visitor.participant)
    records.reinstate(visitor.participant)
    assert (Answer.objects.count(), Answer.objects.counted().count()) == (1, 0)
