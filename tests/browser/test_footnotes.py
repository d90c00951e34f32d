from playwright.sync_api import expect

from retrieval.books.importing import import_books

FILLER = "<p>Water is everywhere on Earth, and it takes many forms.</p>" * 30
PAGE = rf"""<h1>Water</h1><h2>Ice at \(0^\circ\)<a role="doc-noteref" href="#main">1</a></h2>
<p>Ice floats.<a role="doc-noteref" href="#content">2</a> It has <img src="gone.png"> cracks.</p>{FILLER}
<h3>Snow</h3><p>Snow floats too.<a role="doc-noteref" href="#content">2</a></p><h2>Steam</h2><p>It rises.</p>
<aside role="doc-footnote" id="main">On Celsius's scale.</aside>
<aside role="doc-footnote" id="content">Its density is \(0.92\,g/cm^3\), which is less than that of water.</aside>"""


def test_a_reader_follows_a_footnote_and_comes_back(page, sign_in, editor, assert_accessible, tmp_path):
    (tmp_path / "water.html").write_text(PAGE)
    [stored] = import_books(tmp_path / "water.html")
    sign_in(page, editor)
    page.goto(stored.book.sections.first().get_absolute_url())
    expect(page.locator("h2 math")).to_be_visible()
    expect(page.locator(".footnote")).to_have_count(2)
    assert_accessible(page)

    mark = page.get_by_text("Ice floats.").locator("a")
    mark.click()
    note = page.locator(":target")
    expect(note).to_contain_text("Its density is")
    expect(note).to_be_in_viewport()
    note.get_by_label("Back to the text").first.click()
    expect(mark).to_be_in_viewport()
    ids = page.eval_on_selector_all("[id]", "elements => elements.map(element => element.id)")
    assert len(ids) == len(set(ids))
