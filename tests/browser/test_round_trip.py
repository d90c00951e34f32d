import docx
from playwright.sync_api import expect

from retrieval.bank.store import NewPicture
from retrieval.models.books import Book, Paragraph
from tests.factories.bank import photo, store
from tests.factories.books import book_from_markdown
from tests.factories.curation import approve

TEXT = "# Earth\n\n## Rocks\n\nGranite is hard.\n\nBasalt is dark.\n\n## Ice\n\nGlaciers grind.\n\nIcebergs drift."


def test_a_book_goes_to_its_author_and_comes_back(page, sign_in, editor, run_jobs, assert_accessible, tmp_path):
    book = book_from_markdown(TEXT, "earth")
    [entry] = store(NewPicture("Dark rock.jpg", photo(1), author="Ann Lee", licence="CC BY 4.0"))
    paragraph = Paragraph.objects.get(text="Basalt is dark.")
    approve(book, entry, paragraph.subsection, 2, editor)
    sign_in(page, editor)

    download = page.get_by_role("link", name="Download the book")
    for label in ("Word", "HTML"):
        page.goto("/books/earth/export/")
        page.get_by_role("radio", name=label).check()
        expect(download).to_have_count(0)
        with page.expect_navigation():
            page.get_by_role("button", name="Export").click()
        run_jobs()
    page.reload()
    page.get_by_role("radio", name="Word").check()
    assert_accessible(page)
    with page.expect_download() as saved:
        download.click()
    assert saved.value.suggested_filename == "earth.docx"

    document = docx.Document(saved.value.path())
    rewritten = {"Earth": "Our planet", "Basalt is dark.": "Lava cools quickly."}
    for line in document.paragraphs:
        if line.text in rewritten:
            line.text = rewritten[line.text]
    document.save(tmp_path / "final 2.docx")
    tab = page.context.new_page()
    tab.goto(page.url.removesuffix("export/"))
    tab.get_by_role("link", name="Upload a revision").click()
    tab.get_by_label("Book:").set_input_files(tmp_path / "final 2.docx")
    for button in ("Upload", "Import"):
        tab.get_by_role("button", name=button).click()
        tab.wait_for_url("**/jobs/*/")
        tab.goto(run_jobs()[0].result["url"])
    assert list(Book.objects.filter(current=True).values_list("slug", "title")) == [("earth", "Our planet")]
    expect(tab.locator(".revision-notes")).to_contain_text("lost its paragraph. In the revised file it follows “Lava")
    assert_accessible(tab)

    download.click()  # in the first tab, which still offers the old file
    expect(page.get_by_text("That file is out of date")).to_be_visible()
    expect(download).to_have_count(0)
