"""Raters' pages with other scripts, keyboard layouts and a browser's translator."""

import pytest
from playwright.sync_api import expect

from annotation.models.answers import Answer, Span
from tests.factories.rater import make_participant, pair_campaign, rating_campaign

ARABIC = "DNA هو الجزيء الذي يحمل المعلومات الوراثية في الخلية."
WRAP_IN_FONT = "words => words.forEach(word => word.innerHTML = `<font><font>${word.innerHTML}</font></font>`)"


def begin(new_page, campaign):
    page = new_page()
    page.goto(make_participant(campaign).path)
    return page


def press(page, key, code):
    """Playwright's own keyboard has only the US layout."""
    session = page.context.new_cdp_session(page)
    for event in ("keyDown", "keyUp"):
        session.send("Input.dispatchKeyEvent", {"type": event, "key": key, "code": code})


def test_answer_keys_on_other_layouts(new_page):
    presses = [("н", "KeyY"), ("ى", "KeyN"), ("y", "KeyZ"), ("Process", "KeyO")]  # The third is German.
    page = begin(new_page, pair_campaign("screening", texts=["One.", "Two.", "Three.", "Four.", "Five."]))
    for number, (key, code) in enumerate(presses, 2):
        expect(page.locator("[aria-keyshortcuts=y]")).to_be_visible()
        press(page, key, code)
        expect(page.locator("main h1")).to_contain_text(f"Pair {number} of")
    assert list(Answer.objects.order_by("pk").values_list("value", flat=True)) == ["yes", "no", "yes", "out of scope"]


def test_digits_on_other_layouts(new_page):
    page = begin(new_page, rating_campaign(systems=["gold", "local"]))
    page.get_by_role("button", name="I have read it").click()
    press(page, "&", "Digit1")  # French
    press(page, "۲", "Digit2")  # Persian
    expect(page.locator("[name='0.local_relevance']").nth(0)).to_be_checked()
    expect(page.locator("[name='0.local_redundancy']").nth(1)).to_be_checked()


@pytest.mark.parametrize("kind", ["screening", "highlighting"])
def test_arabic_runs_right_to_left_after_a_latin_word(new_page, kind):
    page = begin(new_page, pair_campaign(kind, texts=[ARABIC]))
    expect(page.locator(".card.prose")).to_have_css("direction", "rtl")


def test_a_translated_word_with_a_soft_hyphen_is_marked_whole(new_page):
    page = begin(new_page, pair_campaign(texts=["Die Photo\xadsynthese braucht Licht.", "Ende."]))
    expect(page.locator(".words")).to_have_attribute("translate", "no")
    page.get_by_role("option").evaluate_all(WRAP_IN_FONT)
    page.locator("#w4").click()
    page.locator("#w0").click()
    press(page, "г", "KeyU")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("main h1")).to_contain_text("Pair 2 of")
    assert list(Span.objects.values_list("start", "end", "text")) == [(4, 18, "Photo\xadsynthese")]
