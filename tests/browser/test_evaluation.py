import pytest
from playwright.sync_api import expect

from tests.factories.books import make_book


@pytest.mark.usefixtures("tiny_models")
def test_a_researcher_compares_methods(page, sign_in, researcher, run_jobs, assert_accessible):
    make_book()
    sign_in(page, researcher)
    page.goto("/books/cells/evaluations/")
    page.get_by_label("Clustered concepts").check()
    page.get_by_role("button", name="Evaluate").click()
    page.wait_for_url("**/jobs/**")
    run_jobs()

    expect(page.get_by_role("region", name="Main metrics").get_by_role("rowheader")).to_contain_text(
        ["Clustered concepts", "Phrases", "Enrich"]
    )
    assert_accessible(page)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
