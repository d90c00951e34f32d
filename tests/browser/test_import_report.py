from playwright.sync_api import expect

from retrieval.books.importing import import_books
from tests.factories.books import zipped


def test_a_long_line_of_the_report_unfolds(page, sign_in, editor, assert_accessible, tmp_path):
    files = {f"data/measurements-{number}.csv": "a,b" for number in range(10, 50)}
    files["earth.html"] = "<h1>Earth</h1><p>Rocks are hard.</p><video src='lava.mp4'></video>"
    (tmp_path / "earth.zip").write_bytes(zipped(files))
    [stored] = import_books(tmp_path / "earth.zip")
    sign_in(page, editor)
    page.goto(stored.book.get_absolute_url())
    report = page.locator(".book-report")
    expect(report).to_contain_text("1 × embedded video")
    expect(report).not_to_contain_text("10 more in data", use_inner_text=True)
    report.locator("summary", has_text="Files that were not used: 40").click()
    expect(report).to_contain_text("measurements-39.csv; 10 more in data", use_inner_text=True)
    assert_accessible(page)
