"""Each kind of task at 375 px, by keyboard alone and with no axe violation. benchmarks/firefox.py plays the same."""

import pytest
from playwright.sync_api import expect

from tests.factories.keyboard_runs import RUNS, stored_answers
from tests.factories.rater import make_participant

WIDEST = "Math.max(...[...document.querySelectorAll('html, .workspace, .cards')].map(box => box.scrollWidth))"


@pytest.mark.parametrize("name", RUNS)
def test_a_task_is_finished_by_keyboard_on_a_narrow_screen(new_page, assert_accessible, name):
    run = RUNS[name]
    campaign = run.campaign()
    page = new_page(viewport={"width": 375, "height": 667})
    page.goto(make_participant(campaign).path)
    for screen in run.screens:
        expect(page.get_by_text(screen.text).filter(visible=True)).to_have_count(1)
        page.wait_for_load_state()
        assert_accessible(page)
        assert page.evaluate(WIDEST) <= 375
        for key in screen.keys:
            page.keyboard.press(key)
    expect(page.get_by_label("Your code")).to_have_value(campaign.completion_code)
    assert stored_answers(campaign) == run.stored
