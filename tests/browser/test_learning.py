"""Learning in Curate, as an editor with two tabs sees it."""

from playwright.sync_api import expect

from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import give_scores


def test_an_open_tab_keeps_its_card_while_the_rest_learns(page, sign_in, editor, run_jobs):
    book = make_book(sections=3, figures=0)
    photos = make_entries(3, alt="Photo {}", author="A. Author", licence="CC BY 4.0")
    give_scores(book, photos, {"1.1/1": {0: 0.9}, "1.2/1": {1: 0.21}, "1.3/1": {2: 0.21}})
    first, second, third = (f"/books/cells/curate/{section.pk}/" for section in book.sections.all())
    sign_in(page, editor)
    other_tab = page.context.new_page()
    for tab, path in ((other_tab, second), (page, first)):
        with tab.expect_response("**/opened/") as report:
            tab.goto(path)
        assert report.value.status == 204

    page.keyboard.press("r")
    expect(page.locator("#said")).to_contain_text("Rejected")
    run_jobs()
    other_tab.reload()
    expect(other_tab.locator(f"#picture-{photos[1].image_id}")).to_be_visible()
    page.goto(third)
    expect(page.get_by_text("Suggestions have learned from 1 decision.")).to_be_visible()
    expect(page.locator(f"#picture-{photos[2].image_id}")).to_have_count(0)
