import csv
import re

from playwright.sync_api import expect

from annotation.models.campaigns import Campaign
from annotation.models.participants import Task
from annotation.rating.pages import system_on
from tests.factories.campaigns import small_book
from tests.factories.rater import PARAGRAPH, make_participant, pair_campaign, record_highlight

SYSTEMS = ["Gold", "Local", "Global", "Joint"]


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def choose(page, name, value):
    page.locator(f"label:has([name='{name}'][value='{value}'])").click()


def rate(page, link):
    """From the link to the code, finding only Gold's pictures relevant. The page itself cannot tell which they are."""
    page.goto(link)
    press(page, "Start")
    press(page, "I agree to take part")
    press(page, "Continue")
    press(page, "I have read it")
    choose(page, "0.local_relevance", "relevant")
    choose(page, "0.local_redundancy", "no")
    choose(page, "0.image_type", "other")
    press(page, "Continue")
    expect(page.locator("main h1")).to_have_text("Well done")
    press(page, "Continue")
    choose(page, "q.same_topic", "somewhat relevant")
    choose(page, "q.redundant", "when an earlier picture already shows the same idea")
    press(page, "Check my answers")

    press(page, "I have read it")
    for position in range(1, 5):
        expect(page.locator("main h1")).to_contain_text(f"Set {position} of 4")
        assert not re.search(r"\b(Gold|Joint)\b|\.jpg", page.content())
        relevance = "3" if system_on(Task.objects.get(finished=False)) == "Gold" else "1"
        for key in (relevance, "2", "7", "Enter", "Enter", relevance, "2", "1"):
            page.keyboard.press(key)
        if page.locator("[name='check']").count():
            page.keyboard.press("2")
        press(page, "Continue")
    return page.get_by_label("Your code").input_value()


def test_from_an_upload_to_the_comparison_and_the_csv(page, new_page, sign_in, researcher, run_jobs, tiny_models):
    def finish_job():
        page.wait_for_url(re.compile("/jobs/"))
        run_jobs()
        page.wait_for_url(lambda url: "/jobs/" not in url)

    sign_in(page, researcher)
    page.goto("/books/import/")
    page.locator("[type=file]").set_input_files(
        {"name": "book.zip", "mimeType": "application/zip", "buffer": small_book()}
    )
    press(page, "Upload")
    finish_job()

    page.goto("/books/landscapes/runs/")
    page.locator("[name=systems][value=enrich]").uncheck()
    press(page, "Start the runs")
    finish_job()

    page.goto("/campaigns/")
    page.get_by_role("link", name="New rating campaign").click()
    page.get_by_label("Name", exact=True).fill("Pilot")
    page.get_by_label("Picked by hand").check()
    page.get_by_label("The volcano").check()
    expect(page.locator("#size")).to_contain_text("1 of 3 usable sections, each with " + ", ".join(SYSTEMS))
    page.get_by_label("I will set the numbers myself").check()
    page.get_by_label("Raters per section").fill("2")
    # The systems choose the same picture here, and only the paper's protocol lets its answers differ.
    page.get_by_label("The paper’s: each").check()
    press(page, "Create the draft")
    press(page, "Launch")
    link = page.get_by_label("Link for raters").input_value()

    codes = {rate(new_page(), link) for _ in range(2)}

    assert codes == {Campaign.objects.get().completion_code}
    expect(page.locator(".stats")).to_contain_text("2 of 2")  # with no reload
    page.get_by_role("navigation", name="Campaign").get_by_role("link", name="Results").click()
    for system in SYSTEMS:
        expect(page.locator("main")).to_contain_text(system)
    comparison = page.request.get("/api/campaigns/pilot/results/tables/comparison/").json()["rows"]
    relevance = [row for row in comparison if row["question"] == "local_relevance"]
    assert [(row["mean_better"], row["mean_worse"]) for row in relevance if row["better"] == "Gold"] == [(3, 1)] * 3

    press(page, "Export", "link")
    with page.expect_download() as download:
        press(page, "Download answers.csv")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * 4 * 6
    assert {(row["system"], row["value"]) for row in rows if row["question"] == "local_relevance"} == {
        (system, "relevant" if system == "Gold" else "irrelevant") for system in SYSTEMS
    }


def test_a_researchers_pages_are_accessible_on_a_phone(new_page, sign_in, researcher, assert_accessible):
    campaign = pair_campaign(slug="pilot", researcher=researcher, raters_per_item=2, recruitment="prolific")
    for phrase in ("green copper roof", PARAGRAPH[-15:]):
        record_highlight(rater := make_participant(campaign), campaign.items.get(), phrase)
    page = new_page(viewport={"width": 375, "height": 700})
    sign_in(page, researcher)

    for path in (
        "new/highlighting",
        "pilot",
        "pilot/wording",
        "pilot/prolific",
        f"pilot/raters/{rater.pk}",
        "pilot/adjudication/0",
    ):
        page.goto(f"/campaigns/{path}/")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
