"""Back, a reload, a second tab and a double click on each of a rater's pages."""

import pytest
from playwright.sync_api import expect

from annotation.models.answers import Answer, Page, Span
from annotation.models.participants import Participant, Task
from annotation.tasks.kind import default_settings
from tests.factories.rater import make_participant, pair_campaign, rating_campaign

ANSWERS = {
    "0.local_relevance": "relevant",
    "0.local_redundancy": "no",
    "0.image_type": "table",
    "0.global_relevance": "somewhat relevant",
    "0.global_redundancy": "no",
    "0.usefulness": "yes",
}


def choice(page, name, value):
    return page.locator(f"[name='{name}'][value='{value}']")


def pick(page, name, value):
    page.locator(f"label:has([name='{name}'][value='{value}'])").click()
    expect(page.locator("[data-saved]")).to_have_text("Saved")


def answer_all(page):
    for name, value in ANSWERS.items():
        pick(page, name, value)
        if name == "0.image_type":
            button(page, "Next").click()
            button(page, "Next").click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


@pytest.fixture
def rating(page):
    page.goto(make_participant(rating_campaign(systems=["gold", "local"])).path)
    button(page, "I have read it").click()
    return page


def test_back_shows_the_page_as_it_was_left(rating):
    answer_all(rating)
    rating.goto("/health/live")
    rating.go_back()
    for name, value in ANSWERS.items():
        expect(choice(rating, name, value)).to_be_checked()
    pick(rating, "0.usefulness", "no")
    assert Task.objects.get().draft == ANSWERS | {"0.usefulness": "no"}


def test_a_blank_second_tab_erases_nothing_and_catches_up(rating):
    tab = second_tab(rating)
    answer_all(rating)
    button(tab, "I have read it").click()
    pick(tab, "0.local_relevance", "relevant")
    expect(choice(tab, "0.usefulness", "yes")).to_be_checked()
    expect(tab.get_by_text("Question 2 of 6")).to_be_visible()
    button(tab, "Next").click()
    pick(tab, "0.image_type", "other")
    assert Task.objects.get().draft == ANSWERS | {"0.image_type": "table|other"}

    button(rating, "Continue").dblclick()
    expect(rating.locator("main h1")).to_have_text("Set 2 of 2")
    assert (Page.objects.count(), Answer.objects.get(question="image_type").value) == (1, "table|other")

    choice(tab, "0.image_type", "other").click()
    expect(tab.get_by_role("alertdialog")).to_contain_text("out of date")
    expect(tab.locator("[data-saved]")).to_have_text("Not saved")
    tab.get_by_role("link", name="Go to your current page").click()
    expect(tab.locator("main h1")).to_have_text("Set 2 of 2")
    assert Answer.objects.get(question="usefulness").value == "yes"


def test_unticking_the_only_type_and_reloading_keeps_the_second_pass(rating):
    answer_all(rating)
    for _ in range(4):
        button(rating, "Back").click()
    pick(rating, "0.image_type", "table")
    rating.reload()
    expect(choice(rating, "0.usefulness", "yes")).to_be_checked()
    pick(rating, "0.image_type", "other")
    for _ in range(4):
        button(rating, "Next").click()
    button(rating, "Continue").click()
    expect(rating.locator("main h1")).to_have_text("Set 2 of 2")
    assert Answer.objects.count() == len(ANSWERS)


def test_an_old_tab_cannot_correct_a_screened_pair_but_undo_can(page, assert_accessible):
    page.goto(make_participant(pair_campaign("screening", texts=["One.", "Two.", "Three."])).path)
    tab = second_tab(page)
    button(page, "Yes").dblclick()
    expect(page.locator("main h1")).to_have_text("Pair 2 of 3")

    button(tab, "No").click()
    expect(tab.get_by_role("alertdialog")).to_contain_text("not saved")
    assert_accessible(tab)
    tab.get_by_role("link", name="Go to your current page").click()
    button(tab, "Undo last answer").dblclick()
    expect(tab.locator("main h1")).to_have_text("Pair 1 of 3")
    button(tab, "No").click()
    expect(tab.locator("main h1")).to_have_text("Pair 2 of 3")
    assert list(Answer.objects.values_list("value", flat=True)) == ["no"]


def test_words_marked_in_two_tabs_are_all_kept(page):
    page.goto(make_participant(pair_campaign()).path)
    tab = second_tab(page)
    for where, word in ((page, "tower"), (tab, "lions"), (page, "door")):
        where.get_by_role("option", name=word).click()
        expect(where.locator("[data-saved]")).to_have_text("Saved")
    expect(page.get_by_role("option", selected=True)).to_have_text(["tower", "lions", "door"])
    button(tab, "Continue").click()
    expect(tab.get_by_label("Your code")).to_be_visible()
    assert list(Span.objects.order_by("start").values_list("text", flat=True)) == ["tower", "lions", "door"]


def test_each_step_survives_a_double_click_back_and_a_reload(page):
    campaign = pair_campaign(
        "screening",
        practice=default_settings("screening")["practice"],
        questionnaire=[{"key": "job", "text": "What do you do?", "kind": "text"}],
    )
    campaign.set_consent("May we?")
    page.goto(campaign.entry_path)
    for label, next_heading in (
        ("Start", "Before you take part"),
        ("I do not agree", "Thank you for your time"),
        ("Read the consent form again", "Before you take part"),
        ("I agree to take part", "A little about you"),
        ("Continue", "How it works"),
        ("Continue", "Practice"),
    ):
        button(page, label).dblclick()
        expect(page.locator("main h1")).to_contain_text(next_heading)
        page.go_back()
        page.reload()
        expect(page.locator("main h1")).to_contain_text(next_heading)
    assert (Participant.objects.count(), Task.objects.count()) == (1, 1)
