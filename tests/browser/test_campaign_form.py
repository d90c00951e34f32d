from playwright.sync_api import expect

from annotation.models.campaigns import Campaign
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.runs import make_run


def test_the_proposal_follows_the_question_on_a_phone(new_page, sign_in, researcher, assert_accessible):
    book = make_book(sections=12, subsections=1, paragraphs=1, figures=0)
    entries = make_entries(2)
    make_run(book, "local", entries[:1])
    make_run(book, "joint", entries[1:])
    page = new_page(viewport={"width": 375, "height": 700})
    sign_in(page, researcher)
    page.goto("/campaigns/new/rating/")
    proposal = page.locator("#proposal")
    expect(proposal).to_contain_text("Too few sections to find a gap of 0.3: these runs have 12")
    expect(page.get_by_label("Raters per section")).to_be_hidden()

    page.get_by_label("Difference to detect").fill("0.45")
    page.get_by_label("Name", exact=True).fill("Planned")
    expect(proposal).to_contain_text("Proposed: 11 sections with 1 rater each.", timeout=30_000)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("button", name="Create the draft").click()

    expect(page.locator(".stats")).to_contain_text("1 rater each and one more on the first 10")
    assert Campaign.objects.get().overlap == 10

    page.go_back()
    expect(page.get_by_label("Difference to detect")).to_have_value("0.45")
    expect(proposal).to_contain_text("Proposed: 11 sections with 1 rater each.")
