"""Pages that are out of date: a second tab, Back, and changes that arrive late."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.kinds.highlighting.page import HighlightingPage
from annotation.models.answers import Answer, Span
from annotation.models.items import ItemPicture, Passage
from annotation.models.participants import Task
from annotation.rating import drafts
from annotation.tasks import spans
from annotation.tasks.spans import format_spans, parse_spans
from tests.factories.rater import PARAGRAPH, Visitor, at_work, make_participant, pair_campaign, rating_campaign

pytestmark = pytest.mark.django_db
LOCAL = {"0.local_relevance": "relevant", "0.local_redundancy": "no", "0.image_type": "table"}
GLOBAL = {"0.global_relevance": "undecided", "0.global_redundancy": "yes", "0.usefulness": "yes"}
WORDS = spans.words(PARAGRAPH)


def draft():
    return Task.objects.get(finished=False).draft


def test_a_blank_tab_changes_one_answer_and_learns_the_others():
    first_tab = at_work(rating_campaign())
    second_tab = Visitor(first_tab.path)
    first_tab.save(1, LOCAL | GLOBAL)
    reply = second_tab.save(2, {"0.local_relevance": "irrelevant"}).json()
    assert draft() == LOCAL | GLOBAL | {"0.local_relevance": "irrelevant"}
    assert reply["answers"] == {name: [value] for name, value in draft().items()}
    assert second_tab.response["Cache-Control"] == "no-store"


def test_a_late_draft_adds_its_other_answers_and_undoes_nothing_newer():
    visitor = at_work(rating_campaign())
    visitor.save(2, {"0.local_relevance": "irrelevant"})
    visitor.save(1, LOCAL)
    assert draft() == LOCAL | {"0.local_relevance": "irrelevant"}


def test_ticks_from_two_tabs_are_both_kept():
    visitor = at_work(rating_campaign())
    visitor.save(1, {"0.image_type": ["table", "other"], "touched.0.image_type": ["table", "other"]})
    visitor.save(2, {"0.image_type": "natural image", "touched.0.image_type": ["natural image", "other"]})
    assert draft() == {"0.image_type": "natural image|table"}


def test_unticking_the_only_type_keeps_the_second_pass():
    visitor = at_work(rating_campaign())
    visitor.save(1, LOCAL | GLOBAL)
    assert visitor.save(2, {"0.image_type": ""}).status_code == 200
    assert visitor.send().status_code == 400
    visitor.send({"0.image_type": "other"})
    assert dict(Answer.objects.values_list("question", "value"))["usefulness"] == "yes"


def test_another_tabs_nothing_here_erases_no_marks():
    visitor = at_work(pair_campaign())
    visitor.save(1, {"spans": "4-9"})
    page = {"page": visitor.hidden["page"], "0.highlight": "nothing"}
    visitor.client.post(f"{visitor.path}save/", page | {"sequence": 2})
    assert visitor.client.post(f"{visitor.path}submit/", page).status_code == 400
    assert (draft()["spans"], Span.objects.count()) == ("4-9", 0)


@given(*[st.sets(st.sampled_from(WORDS))] * 3)
def test_marks_are_merged_word_by_word(stored, shown, touched):
    page = HighlightingPage(Passage(text=PARAGRAPH), [ItemPicture()], [])
    changes = {"spans": [format_spans(sorted(shown))], "touched.spans": [str(start) for start, _ in touched]}
    [merged] = drafts.with_changes(page, {"spans": format_spans(sorted(stored))}, changes)["spans"]
    marked = {word for word in WORDS if spans.overlaps(word, parse_spans(merged))}
    assert marked == ((stored - touched) | (shown & touched) if touched else shown)


def test_a_sent_page_refuses_other_answers_and_accepts_its_own():
    first_tab = at_work(pair_campaign("screening", texts=["One.", "Two."]))
    second_tab = Visitor(first_tab.path)
    first_tab.send({"0.match": "yes"})
    refusal = second_tab.send({"0.match": "no"})
    assert (refusal.status_code, "was not saved" in refusal.text) == (409, True)
    assert second_tab.save(5, {"0.match": "no"}).status_code == 409

    second_tab.send({"0.match": "yes"})
    assert (second_tab.heading, "Undo last answer" in second_tab.text) == ("Pair 2 of 2", True)
    assert list(Answer.objects.values_list("value", flat=True)) == ["yes"]


def test_an_old_tabs_finish_here_abandons_no_half_rated_section():
    visitor = at_work(rating_campaign(sections=2, systems=["gold", "local"], items_per_rater=0))
    visitor.answer()
    visitor.answer()
    stop = {"stop": visitor.hidden["page"]}
    visitor.answer()
    assert visitor.client.post(visitor.path, stop).status_code == 409
    assert visitor.participant.state == "active"


def test_a_page_from_someone_who_has_since_declined_is_not_stored():
    campaign = pair_campaign()
    working_tab = at_work(campaign)
    campaign.set_consent("May we?")
    Visitor(working_tab.path).send({"decline": ""})
    assert working_tab.answer().status_code == 409
    assert not Answer.objects.exists()


@pytest.mark.parametrize(
    "body",
    [{"spans": [["x", "y"]] * 501}, {"spans": [["x"] * 3000]}, {"answers": {f"q{n}": [{}] * 50 for n in range(101)}}],
)
def test_the_api_refuses_an_oversized_page_in_a_few_words(client, body):
    url = f"/api{make_participant(pair_campaign()).path}"
    page = client.get(url).json()["page"]
    reply = client.post(url, json.dumps({"page": page, **body}), content_type="application/json")
    assert (reply.status_code, len(reply.content) < 200) == (400, True)
