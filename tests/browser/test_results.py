from playwright.sync_api import expect

from annotation.results.citing import main_sentence
from tests.factories.stats import clear_win, study_of


def test_a_researcher_reads_filters_drills_down_and_plans(new_page, sign_in, researcher, assert_accessible):
    campaign = clear_win(researcher=researcher)
    page = new_page(viewport={"width": 375, "height": 800}, permissions=["clipboard-read", "clipboard-write"])
    sign_in(page, researcher)
    page.get_by_role("link", name="Research", exact=True).click()
    page.get_by_role("link", name="Results", exact=True).click()
    page.get_by_role("link", name=campaign.name).click()
    expect(page.get_by_role("heading", name="Gold beats Joint on local relevance.")).to_be_visible()
    expect(page.get_by_text("Interim results.")).to_be_visible()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == main_sentence(study_of(campaign))

    page.get_by_text("filter or pool").click()
    page.get_by_label("table", exact=True).check()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("only the picture type table; interim result")).to_be_visible()
    for fold in page.locator(".fold > summary").all():
        fold.click()
    expect(page.get_by_text("We kept only the picture type table.")).to_be_visible()
    expect(page.locator("progress")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for table in page.locator("table:visible").all():
        assert table.bounding_box()["width"] < 375
    assert_accessible(page)

    page.get_by_text("The numbers, each linked to its pictures").first.click()
    page.get_by_role("link", name="somewhat relevant").click()
    expect(page.get_by_text("3 pictures.")).to_be_visible()
    expect(page.locator("img.thumb")).to_have_count(3)
    assert_accessible(page)

    page.get_by_role("link", name="Back to the results").click()
    page.get_by_role("link", name="How many sections would be enough?").click()
    page.get_by_label("Difference to detect").fill("1.5")
    page.keyboard.press("Tab")
    expect(page.get_by_text("power to detect a difference of 1.5")).to_be_visible()
    assert_accessible(page)


def test_changing_one_menu_never_ends_on_an_error_page(new_page, sign_in, researcher):
    campaign = clear_win(2, researcher=researcher, name="First wave")
    later = clear_win(2, researcher=researcher, name="Second wave")
    later.participants.update(group="experts")
    page = new_page()
    sign_in(page, researcher)
    page.get_by_role("link", name="Research", exact=True).click()
    page.get_by_role("link", name="Results", exact=True).click()
    page.get_by_role("link", name=campaign.name).click()
    page.get_by_text("filter or pool").click()
    for label in "Second wave", "experts":
        page.get_by_label(label).check()
        page.get_by_role("button", name="Apply").click()

    page.get_by_role("link", name="How many sections would be enough?").click()
    page.get_by_label("Difference to detect").fill("1.5")
    page.keyboard.press("Tab")
    expect(page.get_by_text("power to detect a difference of 1.5")).to_be_visible()
    expect(page.get_by_text("Rater group: experts.")).to_be_visible()
    page.get_by_label("Pilot", exact=True).select_option(label="Second wave")
    expect(page.get_by_text("Rater group: experts.")).to_have_count(0)
    page.go_back()

    page.get_by_label("Second wave").uncheck()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("has no rater group “experts”")).to_be_visible()

    page.get_by_role("link", name="Best and worst pictures: Local relevance").click()
    page.get_by_role("combobox", name="Answer").select_option("relevant")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("combobox", name="Question").select_option("usefulness")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text("has no answer “relevant”")).to_be_visible()
    expect(page.get_by_role("combobox", name="Question")).to_have_value("usefulness")
