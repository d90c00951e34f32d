"""Each kind of task, as raters do it: by mouse, by touch on a phone, and offline."""

import pytest
from playwright.sync_api import expect

from annotation.models.answers import Answer, Page, Span
from annotation.models.participants import Task
from annotation.tasks.kind import default_consent, default_settings
from tests.factories.rater import PARAGRAPH, make_participant, pair_campaign, rating_campaign

DEVICES = {
    "mouse": {"viewport": {"width": 1280, "height": 900}},
    "touch": {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"},
    "keyboard": {"viewport": {"width": 375, "height": 667}},
}


class Rater:
    def __init__(self, page, device, assert_accessible):
        self.page, self.device, self.assert_accessible = page, device, assert_accessible

    def begin(self, campaign):
        self.page.goto(make_participant(campaign).path)

    def sees(self, heading):
        expect(self.page.locator("main h1")).to_contain_text(heading)
        self.page.wait_for_load_state()

    def inspects(self, heading):
        self.sees(heading)
        if self.device != "keyboard":  # It has the phone's screen.
            self.assert_accessible(self.page)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]

    def types(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def presses(self, target):
        if isinstance(target, str):
            target = self.page.get_by_role("button", name=target, exact=True)
        if self.device != "keyboard":
            return target.tap() if self.device == "touch" else target.click()
        for _ in range(30):
            if target.evaluate("element => element === document.activeElement"):
                return self.types("Enter")
            self.types("Tab")
        pytest.fail(f"Tab never reached {target}")

    def picks(self, name, value):
        self.presses(self.page.locator(f"label:has([name='{name}'][value='{value}'])"))

    def word(self, text):
        return self.page.get_by_role("option", name=text, exact=True)

    def drags(self, first, last, from_space_after=False):
        self.word(first).scroll_into_view_if_needed()
        boxes = [self.word(text).bounding_box() for text in (first, last)]
        start, end = ({"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2} for box in boxes)
        if from_space_after:
            start["x"] += boxes[0]["width"] / 2 + 2
        if self.device == "touch":
            screen = self.page.context.new_cdp_session(self.page)
            for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
                self.page.wait_for_timeout(100)  # At the speed of a finger: after a flick, Chromium drops the next tap.
        else:
            self.page.mouse.move(**start)
            self.page.mouse.down()
            self.page.mouse.move(**end, steps=4)
            self.page.mouse.up()

    def sees_step(self, text):
        expect(self.page.locator("[data-step]:visible")).to_contain_text(text)

    def sees_state(self, state):
        expect(self.page.locator("[data-saved]")).to_contain_text(state)

    def sees_code(self, campaign):
        expect(self.page.get_by_label("Your code")).to_have_value(campaign.completion_code)


@pytest.fixture
def rater(request, new_page, assert_accessible):
    device = getattr(request, "param", "mouse")
    return Rater(new_page(**DEVICES[device]), device, assert_accessible)


every_device = pytest.mark.parametrize("rater", DEVICES, indirect=True)
every_pointer = pytest.mark.parametrize("rater", ["mouse", "touch"], indirect=True)


@every_device
def test_from_the_link_to_the_first_task(rater):
    check = {"key": "c", "text": "Pick the second", "choices": ["first", "second"], "correct": ["second"]}
    campaign = pair_campaign(
        "screening",
        raters_per_item=1,
        practice=default_settings("screening")["practice"],
        questionnaire=[{"key": "job", "text": "What do you do?", "kind": "text"}],
        comprehension=[check],
    )
    campaign.set_consent(default_consent())
    rater.page.goto(campaign.entry_path)
    for heading, button in (
        ("Does the text mention", "Start"),
        ("Before you take part", "I agree to take part"),
        ("A little about you", "Continue"),
        ("How it works", "Continue"),
        ("Practice", "Yes"),
        ("Well done", "Continue"),
    ):
        rater.inspects(heading)
        rater.presses(button)
    rater.inspects("A quick check")
    rater.presses("Check my answers")
    expect(rater.page.locator(".wanted")).to_be_visible()
    rater.types("2") if rater.device == "keyboard" else rater.picks("q.c", "second")
    rater.presses("Check my answers")
    rater.sees("Pair 1 of 1")

    rater.page.context.clear_cookies()
    rater.page.goto(campaign.entry_path)
    rater.inspects("All places are taken")


@every_pointer
def test_rating(rater):
    campaign = rating_campaign(systems=["gold", "local"])
    rater.begin(campaign)
    rater.presses("I have read it")
    for number in (1, 2):
        rater.sees(f"Set {number} of 2")
        rater.picks("0.local_relevance", "irrelevant")  # Only the second choice is to be stored.
        expect(rater.page.get_by_text("Question 2 of 6")).to_be_visible()
        rater.presses("Back")
        rater.picks("0.local_relevance", "relevant")
        rater.picks("0.local_redundancy", "no")
        rater.picks("0.image_type", "table")
        rater.presses("Next")
        rater.sees_step("The same pictures come once more")
        rater.types("Enter")  # A second tap on Next, this soon, would be half of a double tap.
        for key, value in (
            ("global_relevance", "somewhat relevant"),
            ("global_redundancy", "no"),
            ("usefulness", "yes"),
        ):
            rater.picks(f"0.{key}", value)
        if number == 1:
            rater.inspects("Set 1 of 2")
        rater.presses("Continue")
    rater.sees_code(campaign)
    rater.inspects("All done")
    expected = ["relevant", "no", "table", "somewhat relevant", "no", "yes"]
    assert list(Answer.objects.order_by("pk").values_list("value", flat=True)) == expected * 2


@every_pointer
def test_screening(rater):
    campaign = pair_campaign("screening", texts=["One.", "Two.", "Three."])
    rater.begin(campaign)
    rater.inspects("Pair 1 of 3")
    rater.presses("No")
    rater.inspects("Pair 2 of 3")
    rater.page.reload()
    rater.presses("Undo last answer")
    for number, label in enumerate(("Yes", "No", "Out of scope"), 1):
        rater.sees(f"Pair {number} of 3")
        rater.presses(label)
    rater.sees_code(campaign)
    assert list(Answer.objects.order_by("pk").values_list("value", flat=True)) == ["yes", "no", "out of scope"]


@every_pointer
def test_highlighting_gives_the_same_offsets_on_every_device(rater):
    campaign = pair_campaign(texts=[PARAGRAPH, "Nothing to see."])
    rater.begin(campaign)
    rater.sees("Pair 1 of 2")
    rater.presses(rater.word("lions"))
    rater.presses("Remove lions")
    rater.drags("tower", "has")
    rater.presses("Undo")
    for word in ("green", "roof", "copper"):
        rater.presses(rater.word(word))
    rater.inspects("Pair 1 of 2")
    expect(rater.page.locator("[data-marks]")).to_have_text("green copper roof")
    rater.presses("Continue")
    rater.sees("Pair 2 of 2")
    rater.presses("Nothing here")
    rater.sees_code(campaign)
    assert list(Span.objects.values_list("start", "end", "text")) == [(16, 33, "green copper roof")]
    assert list(Answer.objects.order_by("pk").values_list("value", flat=True)) == ["marked", "nothing"]


@every_pointer
def test_a_drag_marks_extends_and_erases(rater):
    rater.begin(pair_campaign(texts=["one two three four five"]))
    for first, last, marked in (
        ("two", "three", "two three"),
        ("three", "five", "two three four five"),
        ("five", "four", "two three"),
    ):
        rater.drags(first, last)
        expect(rater.page.locator("[data-marks]")).to_have_text(marked)


@every_pointer
def test_a_drag_may_start_in_a_space(rater):
    rater.begin(pair_campaign(texts=["one two three four five six"]))
    rater.drags("four", "six", from_space_after=True)
    expect(rater.page.locator("[data-marks] button")).to_have_text(["five six"])
    rater.drags("two", "one", from_space_after=True)
    expect(rater.page.locator("[data-marks] button")).to_have_text(["one two", "five six"])


def test_an_answer_button_does_not_skip_an_optional_question(rater):
    comment = {"key": "comment", "text": "Any comment?", "kind": "text"}
    campaign = pair_campaign("screening", questions=[*default_settings("screening")["questions"], comment])
    rater.begin(campaign)
    rater.presses("Yes")
    expect(rater.page.get_by_role("textbox")).to_be_focused()
    rater.types("y")
    rater.presses("Continue")
    rater.sees_code(campaign)
    assert dict(Answer.objects.values_list("question", "value")) == {"match": "yes", "comment": "y"}


def test_offsets_are_code_points_and_survive_a_reload(rater):
    cases = [
        ("🧬 DNA is a helix.", "helix", (11, 16)),
        ("👩‍🔬 sees cells", "cells", (9, 14)),
        ("Cafe\u0301 trade grew", "trade", (6, 11)),
        ("Cafe\u0301 trade grew", "Cafe\u0301", (0, 5)),
        ("One\r\n<b>two</b> 𝑥² & שלום עולם then cells", "cells", (36, 41)),
    ]
    campaign = pair_campaign(texts=[text for text, _, _ in cases])
    rater.begin(campaign)
    for number, (_, word, _) in enumerate(cases, 1):
        rater.sees(f"Pair {number} of")
        with rater.page.expect_response("**/save/"):
            rater.word(word).dblclick()
        rater.page.evaluate("localStorage.clear()")
        rater.page.reload()
        expect(rater.page.get_by_role("option", selected=True)).to_have_text([word])
        rater.presses("Continue")
    rater.sees_code(campaign)
    assert list(Span.objects.order_by("pk").values_list("start", "end", "text")) == [
        (*at, word) for _, word, at in cases
    ]


def test_no_answer_is_lost_when_the_network_is_cut(rater):
    campaign, page = rating_campaign(systems=["gold", "local"]), rater.page
    rater.begin(campaign)
    rater.presses("I have read it")
    rater.picks("0.local_relevance", "relevant")
    rater.sees_state("Saved")

    page.context.set_offline(True)
    rater.picks("0.local_redundancy", "no")
    rater.sees_state("Not saved yet")
    address = page.url
    page.goto("about:blank")  # They even leave the page.
    assert Task.objects.get().draft == {"0.local_relevance": "relevant"}
    page.context.set_offline(False)
    page.goto(address)
    rater.sees_state("Saved")
    assert Task.objects.get().draft == {"0.local_relevance": "relevant", "0.local_redundancy": "no"}

    page.context.set_offline(True)
    rater.picks("0.image_type", "table")
    rater.types("Enter", "Enter")
    for key in ("global_relevance", "global_redundancy", "usefulness"):
        rater.picks(f"0.{key}", "undecided")
    rater.presses("Continue")
    rater.sees_state("Not saved yet")
    assert not Page.objects.exists()
    page.context.set_offline(False)
    rater.sees("Set 2 of 2")
    assert (Page.objects.count(), Answer.objects.count()) == (1, 6)


def test_a_picture_can_be_enlarged_and_reported_and_the_guidelines_read_again(rater):
    campaign, page = pair_campaign("screening"), rater.page
    rater.begin(campaign)
    for button, dialog in (("Enlarge picture 1", "#enlarged img"), ("Guidelines", "#guidelines")):
        rater.presses(button)
        expect(page.locator(dialog)).to_be_visible()
        rater.assert_accessible(page)
        rater.types("y", "Escape")  # A key pressed in a dialog answers nothing.
    rater.presses(page.get_by_text("Report this picture"))
    rater.picks("0.flag", "broken")
    rater.presses("Continue")
    rater.sees_code(campaign)
    assert list(Answer.objects.values_list("question", "value")) == [("flag", "broken")]
