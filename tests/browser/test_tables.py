from playwright.sync_api import expect

from retrieval.bank.store import NewPicture
from retrieval.models.books import Paragraph
from retrieval.models.images import Caption
from tests.factories.bank import photo, store
from tests.factories.tables import workbook

TEXT = "José Müller saw 5 µm."


def choose_file(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def finish_job(page, run_jobs):
    page.wait_for_url("**/jobs/**")
    run_jobs(may_fail=True)


def test_a_researcher_is_asked_for_an_encoding_and_told_what_was_not_used(page, sign_in, researcher, run_jobs):
    store(NewPicture("a.jpg", photo(1)))
    data = f"file,caption,shelf\na.jpg,{TEXT},7\n".encode("mac-roman")
    sign_in(page, researcher)
    for encoding, outcome in [("", "as mac-roman “a.jpg,José Müller"), ("mac-roman", "not used: “shelf”")]:
        page.goto("/captions/import/")
        choose_file(page, "captions.csv", data)
        page.get_by_label("Name of the set").fill("Mine")
        page.get_by_label("Encoding").select_option(encoding)
        page.locator("form.form button.primary").click()
        finish_job(page, run_jobs)
        expect(page.get_by_text(outcome)).to_be_visible()
    assert Caption.objects.get().text == TEXT


def test_a_manuscript_keeps_its_encoding_through_the_preview(page, sign_in, editor, run_jobs):
    sign_in(page, editor)
    page.goto("/books/import/")
    choose_file(page, "cells.md", f"# Cells\n\n## Size\n\n{TEXT}\n".encode("mac-roman"))
    page.get_by_label("Encoding").select_option("mac-roman")
    page.locator("form[enctype] button.primary").click()
    finish_job(page, run_jobs)
    page.wait_for_url("**/books/import/*/")
    page.get_by_role("button", name="Import").click()
    finish_job(page, run_jobs)
    assert Paragraph.objects.get().text == TEXT


def test_a_draft_names_what_its_workbook_of_pairs_does_not_use(page, sign_in, researcher):
    store(NewPicture("a.jpg", photo(1)))
    sign_in(page, researcher)
    page.goto("/campaigns/new/screening/")
    page.get_by_label("Name", exact=False).first.fill("Pilot")
    page.get_by_label("A CSV or Excel file").check()
    choose_file(page, "pairs.xlsx", workbook(["text", "image", "Shelf"], [TEXT, "a.jpg", 7]))
    page.get_by_role("button", name="draft").click()
    expect(page.get_by_text("pairs.xlsx: not used: “Shelf”.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("pairs.xlsx: not used: “Shelf”.")).to_be_visible()
