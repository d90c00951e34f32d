"""The short protocol's second part, where a rater marks the pictures that repeat an earlier one."""

import pytest
from playwright.sync_api import expect

from annotation.models.answers import Answer
from tests.factories.rater import at_work
from tests.factories.short_tasks import CHOSEN, picture_answers, short_campaign

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def page(new_page):
    """Shows one set: a picture in the first subsection, and two in the second."""
    visitor = at_work(short_campaign(chosen={"gold": CHOSEN["gold"]}))
    visitor.send(picture_answers(visitor))
    page = new_page(**PHONE)
    page.goto(visitor.path)
    return page


def redundant():
    answers = Answer.objects.filter(question__endswith="redundancy", value="yes")
    return set(answers.values_list("item_picture__name", "question"))


def test_a_tap_on_a_picture_answers_both_questions_and_outlasts_a_reload(page, assert_accessible):
    page.get_by_role("img", name="Picture 2").tap(position={"x": 20, "y": 20})
    page.get_by_text("Repeats one in this subsection").tap()
    expect(page.locator("[data-saved]")).to_contain_text("Saved")
    page.reload()
    expect(page.locator("input:checked")).to_have_count(2)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_role("button", name="Continue").tap()
    expect(page.get_by_label("Your code")).to_be_visible()
    assert redundant() == {("b", "global_redundancy"), ("c", "local_redundancy"), ("c", "global_redundancy")}


def test_by_keyboard_a_set_needs_an_answer_and_none_takes_the_taps_back(page):
    page.keyboard.press("Enter")
    expect(page.locator(".question.wanted")).to_be_visible()
    for key in ("1", "0", "3"):
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your code")).to_be_visible()
    assert redundant() == {("c", "global_redundancy")}
