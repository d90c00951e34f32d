"""Choosing a picture's size and crop, and previewing the pages."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from assignment.curation.approved import approved_pictures
from retrieval.bank.store import NewPicture
from tests.factories.bank import photo, store
from tests.factories.books import make_book
from tests.factories.curation import approve


@pytest.fixture
def book(editor):
    book = make_book(sections=1, figures=0)
    [entry] = store(NewPicture("a.jpg", photo(1, (600, 400)), author="Ann Lee", licence="CC BY 4.0"))
    approve(book, entry, book.sections.get().subsections.first(), 1, editor)
    return book


def open_crop(page, name):
    """Returns a function that gives the place on the screen of a point in the picture."""
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_label("Left edge")).to_be_focused()
    box = page.locator(".cropping image").bounding_box()
    return lambda x, y: {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}


def drag(page, start, end):
    page.mouse.move(**start)
    page.mouse.down()
    page.mouse.move(**end, steps=2)
    page.mouse.up()


def saved_crop(page, book):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#dialog")).to_be_hidden()
    return approved_pictures(book)[0].crop


def test_size_crop_and_preview(new_page, sign_in, editor, book, run_jobs, assert_accessible):
    page = new_page(viewport={"width": 1280, "height": 900}, has_touch=True)
    sign_in(page, editor)
    page.goto(reverse("curation:section", args=[book.slug, book.sections.get().pk]))
    card = page.locator(".picture-card")
    expect(card.get_by_role("button", pressed=True)).to_have_text("Small")
    expect(card).not_to_contain_text("Too small")
    card.get_by_role("button", name="Full width").click()
    expect(card).to_contain_text("Too small for print at this size: with 102 dpi")

    at = open_crop(page, "Crop")
    drag(page, at(0.2, 0.2), at(0.7, 0.8))
    drag(page, at(0.4, 0.5), at(0.5, 0.5))
    page.get_by_label("Top edge").press("ArrowRight")
    assert_accessible(page)
    assert saved_crop(page, book) == [0.3, 0.21, 0.8, 0.8]
    expect(card.locator(".cropped")).to_have_attribute("viewBox", "0 0 300 236")
    expect(card).to_contain_text("CC BY 4.0, cropped")
    assert_accessible(page)

    at = open_crop(page, "Change the crop")
    screen = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [at(0.8, 0.8)]), ("touchMove", [at(0.9, 0.6)]), ("touchEnd", [])]:
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.get_by_label("Left edge").press("End")
    assert saved_crop(page, book) == [0.85, 0.21, 0.9, 0.6]
    open_crop(page, "Change the crop")
    page.get_by_role("button", name="Whole picture").click()
    assert saved_crop(page, book) == []

    page.goto(reverse("export:book", args=[book.slug]))
    page.get_by_role("radio", name="HTML").check()
    page.get_by_role("button", name="Preview the pages").click()
    expect(page.locator(".job")).to_be_visible()
    run_jobs()
    expect(page.get_by_alt_text("Page 1")).to_have_js_property("naturalWidth", 1000)
    expect(page.get_by_role("link", name="Download the book")).to_be_focused()
    assert_accessible(page)


def test_an_export_can_download_itself_once(page, sign_in, editor, book, run_jobs):
    sign_in(page, editor)
    page.goto(reverse("export:book", args=[book.slug]))
    button = page.get_by_role("button", name="Export", exact=True)
    button.evaluate("button => Object.assign(button, {name: 'download', value: '1'})")
    button.click()
    expect(page.locator(".job")).to_be_visible()

    with page.expect_download() as download:
        run_jobs()

    assert download.value.suggested_filename == f"{book.slug}.pdf"
    expect(page.get_by_alt_text("Page 1")).to_be_visible()
    assert "refresh" not in page.reload().headers
