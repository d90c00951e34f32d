import pytest
from playwright.sync_api import expect

from tests.factories.align import citing_book


@pytest.mark.usefixtures("tiny_models")
def test_a_researcher_reads_and_evaluates_on_a_phone(new_page, researcher, sign_in, run_jobs, assert_accessible):
    citing_book()
    page = new_page(viewport={"width": 375, "height": 800})
    sign_in(page, researcher)
    page.goto("/books/earth/alignment/")
    page.get_by_role("link", name="Volcanoes").click()
    page.get_by_role("link", name="Matches picture 2").last.click()
    expect(page.locator("figure:target")).to_contain_text("A plume of ash above Iceland.")
    assert_accessible(page)
    page.get_by_role("link", name="All sections").click()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.get_by_role("heading", name="Working on it")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("region", name="Image to sentence, top-1")).to_contain_text("Enrich, no captions")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
