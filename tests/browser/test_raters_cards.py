"""The rating page: the text beside one picture, and one question at a time."""

import pytest
from playwright.sync_api import expect

from annotation.models.answers import Answer
from annotation.models.items import ItemPicture, Passage
from annotation.tasks.kind import default_settings
from tests.factories.rater import PARAGRAPH, make_participant, rating_campaign

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
RELEVANCE = default_settings("rating")["questions"][0]
FIRST_PASS = ["3", "2", "4", "Enter"]


def long_section(**fields):
    """One picture in each of two subsections, which are several screens long."""
    campaign = rating_campaign(systems=["only"], pictures=2, **fields)
    passage = Passage.objects.get()
    for subsection in passage.subsections:
        subsection["html"] = f"<p>{PARAGRAPH}</p>" * 30
    passage.save()
    ItemPicture.objects.filter(position=2).update(subsection="1.1/2")
    return campaign


def begin(page, campaign):
    page.goto(make_participant(campaign).path)
    page.get_by_role("button", name="I have read it").click()


def types(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def question(page):
    return page.locator("[data-step]:visible legend")


def test_the_reading_cannot_be_skipped_and_the_text_follows_the_card(page):
    page.goto(make_participant(long_section()).path)
    types(page, "Enter", "3")
    expect(page.get_by_role("button", name="I have read it")).not_to_be_in_viewport()
    expect(page.locator(".task-bar button:visible, .task-card:visible")).to_have_count(0)

    page.get_by_role("button", name="I have read it").click()
    for title, keys in (("Roofs", FIRST_PASS), ("Doors", ["Backspace"]), ("Roofs", [])):
        expect(page.locator(".card-title:visible")).to_have_text(title)
        expect(page.get_by_role("heading", name=title, level=3)).to_be_in_viewport()
        for always_there in (".task-card:visible .picture img", "progress", "[data-guidelines]"):
            expect(page.locator(always_there)).to_be_in_viewport(ratio=1)
        types(page, *keys)


def test_on_a_phone_the_text_is_one_tap_away_and_an_earlier_picture_zooms(new_page, assert_accessible):
    page = new_page(**PHONE, color_scheme="dark")
    begin(page, long_section())
    types(page, *FIRST_PASS)
    heading = page.get_by_role("heading", name="Doors", level=3)
    expect(heading).to_be_hidden()
    page.get_by_role("button", name="Text").tap()
    expect(heading).to_be_in_viewport()
    assert_accessible(page)
    page.get_by_role("button", name="Text").tap()
    expect(page.get_by_text("The same broad topic").filter(visible=True)).to_be_in_viewport()

    types(page, *FIRST_PASS, "Enter", "3", "2", "1")
    page.get_by_role("button", name="Enlarge picture 1").tap()
    enlarged = page.locator("#enlarged img")
    expect(enlarged).to_have_css("width", "375px")
    page.get_by_role("button", name="Zoom in").tap()
    expect(enlarged).to_have_css("width", "750px")
    assert page.locator(".magnifier").evaluate("box => box.scrollLeft") == pytest.approx(375 / 2, abs=1)


def test_scales_stay_on_one_line_and_a_number_is_its_own_key(new_page):
    scales = [
        {"key": "points", "text": "Points?", "kind": "scale", "choices": list(range(11))},
        {"key": "often", "text": "Often?", "kind": "scale", "choices": ["never", "rarely", "sometimes", "a", "b"]},
    ]
    page = new_page(**PHONE)
    begin(page, rating_campaign(systems=["only"], questions=[RELEVANCE, *scales]))
    for key in ("3", "7", "2"):
        boxes = [label.bounding_box() for label in page.locator("[data-step]:visible label").all()]
        assert len({box["y"] for box in boxes}) == 1
        assert boxes[-1]["x"] + boxes[-1]["width"] <= 375
        types(page, key)
    types(page, "Enter")
    expect(page.get_by_label("Your code")).to_be_visible()
    assert list(Answer.objects.order_by("pk").values_list("value", flat=True)) == ["relevant", "7", "rarely"]


def test_an_optional_question_gets_its_turn_also_after_a_reload(page):
    comment = {"key": "comment", "text": "Any comment?", "kind": "text"}
    begin(page, rating_campaign(systems=["only"], pictures=2, questions=[RELEVANCE, comment]))
    types(page, "Enter")
    expect(page.locator(".wanted")).to_be_visible()
    page.locator("label:visible", has_text="Irrelevant").dblclick()
    expect(question(page)).to_contain_text("Any comment?")
    expect(page.locator("[data-saved]")).to_have_text("Saved")
    page.reload()
    expect(question(page)).to_contain_text("Any comment?")
    types(page, "1", "2", "Backspace")
    expect(page.get_by_role("textbox")).to_have_value("1")


def test_a_broken_picture_is_passed_over_and_back_leads_to_its_report(page):
    begin(page, rating_campaign(systems=["only"], pictures=2))
    page.get_by_text("Report this picture").first.click()
    page.get_by_label("It is broken").first.check()
    page.get_by_role("button", name="Next").click()
    types(page, "Backspace")
    expect(page.get_by_role("radio", name="It is broken")).to_be_checked()
    types(page, "Enter", *FIRST_PASS, "Enter", "3", "2", "1", "Enter")
    expect(page.get_by_label("Your code")).to_be_visible()
    assert list(Answer.objects.filter(item_picture__position=1).values_list("value", flat=True)) == ["broken"]
