from playwright.sync_api import expect

from retrieval.models.books import Subsection

TEXT = "# Earth\n\n## Rocks\n\nA **rock** is hard.\n\n### Basalt\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n## Air\n\nThin."


def test_a_manuscript_is_previewed_read_and_corrected(page, sign_in, editor, run_jobs, assert_accessible, tmp_path):
    (tmp_path / "earth.md").write_text(TEXT)
    sign_in(page, editor)
    page.goto("/books/import/")
    page.get_by_label("Book:").set_input_files(tmp_path / "earth.md")
    page.get_by_role("button", name="Upload").click()
    page.wait_for_url("**/jobs/*/")
    page.goto(run_jobs()[0].result["url"])
    expect(page.locator("#outcome")).to_contain_text("2 sections with 3 subsections")
    page.get_by_label("Subsections are").select_option("0")
    expect(page.locator("#outcome")).to_contain_text("2 sections with 2 subsections")
    assert_accessible(page)

    page.get_by_role("button", name="Import").click()
    page.wait_for_url("**/jobs/*/")
    page.goto(run_jobs()[0].result["url"])
    page.get_by_role("link", name="Rocks").click()
    page.get_by_text("Correct the concepts").press("Enter")
    page.get_by_label("Concepts, one on each line").fill("granite")
    page.get_by_role("button", name="Save").press("Enter")
    expect(page.get_by_text("Saved.")).to_be_focused()
    assert Subsection.objects.get(key="rocks").concepts == ["granite"]
    assert_accessible(page)
