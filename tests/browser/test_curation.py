"""An editor's work in a browser, by keyboard alone."""

import re
import zipfile

import pytest
from django.conf import settings
from django.urls import reverse
from playwright.sync_api import expect

from assignment.curation.approved import approved_pictures
from retrieval.captions.sets import save_captions
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors
from retrieval.models.images import Entry
from tests.factories.bank import make_entries, photo
from tests.factories.books import make_book
from tests.factories.curation import act, approve, give_scores
from tests.factories.epubcheck import epubcheck
from tests.factories.ranking import make_confident

MANUSCRIPT = """# Restless Earth

## Volcanoes

A **volcano** opens where molten rock reaches the surface.

Its **lava** cools into dark basalt.

## Glaciers

A **glacier** grinds its valley into a wide trough.
"""


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def activate(page, role, name):
    tab_to(page, page.get_by_role(role, name=name, exact=True).first)
    page.keyboard.press("Enter")


def choose_file(page, field, name, data):
    with page.expect_file_chooser() as chooser:
        tab_to(page, field)
        page.keyboard.press("Space")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def press(page, key, said):
    page.locator("#said").evaluate("said => said.replaceChildren()")  # The last step may have said the same.
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press(key)
    expect(page.locator("#said")).to_contain_text(said)


def open_dialog(page, key):
    page.keyboard.press(key)
    expect(page.locator("#dialog[open] [data-first]")).to_be_focused()


def test_from_a_markdown_manuscript_to_an_epub(page, sign_in, editor, tiny_models, run_jobs, monkeypatch):
    make_confident(monkeypatch)
    monkeypatch.setattr("assignment.runs.budgets.MOST_PER_SUBSECTION", 1)
    make_entries(6, caption="Rock {}", author="R. Ranger", licence="CC BY 4.0")

    def finish_job():
        expect(page.locator(".job")).to_be_visible()
        run_jobs()

    sign_in(page, editor)
    page.goto(reverse("books:import"))
    choose_file(page, page.get_by_label(re.compile("^Book")), "earth.md", MANUSCRIPT.encode())
    activate(page, "button", "Upload")
    finish_job()
    activate(page, "button", "Import")
    finish_job()
    activate(page, "link", "Curate")
    activate(page, "button", "Find suggestions")
    finish_job()
    activate(page, "link", "Start reviewing")

    expect(page.locator(".picture-card.current")).to_be_focused()
    press(page, "r", "Rejected")
    open_dialog(page, "e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Basalt & ash")
    page.keyboard.press("Tab")
    page.keyboard.type("Black rock under a grey cloud")
    press(page, "Enter", "Accepted")
    page.keyboard.press("g")
    expect(page.get_by_role("heading", level=1)).to_have_text("Glaciers")
    expect(page.locator(".picture-card.current")).to_be_focused()
    press(page, "a", "Accepted")
    page.keyboard.press("g")

    tab_to(page, page.locator("[name=format]:checked"))
    while not page.get_by_role("radio", name="EPUB").is_checked():
        page.keyboard.press("ArrowDown")
    activate(page, "button", "Export")
    finish_job()
    expect(page.get_by_role("link", name=re.compile("^Download"))).to_be_focused()
    with page.expect_download() as download:
        page.keyboard.press("Enter")

    epub = download.value.path().rename(download.value.path().with_suffix(".epub"))
    epubcheck(epub)
    with zipfile.ZipFile(epub) as archive:
        text = "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith("html"))
    assert text.count("<img") == 2
    for words in ("Basalt &amp; ash", 'alt="Black rock under a grey cloud"', "R. Ranger", "wide trough"):
        assert words in text


@pytest.mark.parametrize("width", [375, 1280])
def test_every_key_of_the_curation_page(new_page, sign_in, editor, researcher, tiny_models, assert_accessible, width):
    photos = make_entries(5, caption="Blobs {}", licence="CC0", first_seed=100)
    image_vectors(find_encoder(), [one.image_id for one in photos])
    book = make_book(sections=1, figures=0)
    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.1}, "1.1/2": {2: 0.9}})
    page = new_page(viewport={"width": width, "height": 800})
    sign_in(page, editor)
    page.goto(reverse("curation:section", args=[book.slug, book.sections.get().pk]))
    current = page.locator(".picture-card.current")
    expect(current).to_contain_text("Blobs 100")
    highlighted = page.evaluate("[...CSS.highlights.get('passage')][0].toString()")
    assert highlighted == "A cell wall is the subject of passage 1-1-1"
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    open_dialog(page, "n")
    assert_accessible(page)
    press(page, "1", "Placed")
    page.keyboard.press("m")
    page.keyboard.press("ArrowUp")
    press(page, "Enter", "Placed")
    open_dialog(page, "e")
    save_captions("drafts", {photos[1].image_id: "Blobs of colour"}, settings.CAPTIONER)
    activate(page, "button", "Have a model draft it")
    expect(page.get_by_label("Alt text", exact=True)).to_have_value("Blobs of colour")
    tab_to(page, page.get_by_label("Alt text", exact=True))
    press(page, "Enter", "Accepted")
    assert [(one.entry, one.paragraph, one.alt_generated) for one in approved_pictures(book)] == [
        (photos[1], None, True)
    ]

    expect(current).to_contain_text("Blobs 102")
    press(page, "x", "nothing more")
    press(page, "z", "Undone")
    open_dialog(page, "s")
    page.keyboard.type("a river\n")
    expect(page.locator("#choices li button")).to_have_count(3)  # not the accepted one, nor the current
    page.keyboard.press("Escape")
    open_dialog(page, "u")
    choose_file(page, page.get_by_label("Picture", exact=True), "mine.jpg", photo(3))
    page.keyboard.press("Tab")
    press(page, "Enter", "Placed")

    open_dialog(page, "a")
    expect(page.get_by_label("Its licence is unknown")).to_be_focused()
    assert_accessible(page)
    page.keyboard.type("I took it")
    act(book, researcher, "describe", photos[1], caption="Theirs")
    press(page, "Enter", "researcher changed this section")
    tab_to(page, page.get_by_label("Its licence is unknown"))
    press(page, "Enter", "Accepted")
    assert_accessible(page)
    assert [(one.caption, one.licence_note) for one in approved_pictures(book)] == [
        ("Theirs", ""),
        ("", "I took it"),
    ]


def test_keys_still_reach_a_picture_that_kept_the_focus(page, sign_in, editor):
    book = make_book(sections=1, subsections=1, figures=0)
    give_scores(book, make_entries(1, licence="CC0"))
    sign_in(page, editor)
    page.goto(reverse("curation:section", args=[book.slug, book.sections.get().pk]))
    for key, said in [("a", "Accepted"), ("z", "Undone"), ("a", "Accepted")]:
        press(page, key, said)
        expect(page.locator(".picture-card.current")).to_be_focused(timeout=2000)


def test_pictures_at_one_place_are_ordered_by_keys(page, sign_in, editor):
    book = make_book(sections=1, subsections=1, figures=0)
    section = book.sections.get()
    for entry, caption in zip(make_entries(2, licence="CC0"), ["First", "Second"], strict=True):
        approve(book, entry, section.subsections.get(), 1, editor, caption)
    sign_in(page, editor)
    page.goto(reverse("curation:section", args=[book.slug, section.pk]))
    captions = page.locator(".picture-card .caption")

    page.keyboard.press("j")
    press(page, "l", "Placed")
    expect(captions).to_have_text(["Second", "First"])
    assert [picture.caption for picture in approved_pictures(book)] == ["Second", "First"]
    press(page, "b", "Placed")
    expect(captions).to_have_text(["First", "Second"])


def test_a_weaker_match_is_taken_rejected_and_restored(page, sign_in, editor, assert_accessible):
    book = make_book(figures=0)
    give_scores(book, make_entries(3, caption="Blobs {}", licence="CC0"), {"1.1/1": {0: 0.9, 1: 0.1, 2: 0.06}})
    sign_in(page, editor)
    page.goto(reverse("curation:book", args=[book.slug]))
    page.get_by_role("link", name="Start reviewing").click()
    cards = page.locator(".picture-card")

    page.get_by_text("Weaker matches").click()
    page.get_by_role("button", name="Add Blobs 1").click()
    expect(cards).to_contain_text(["Weak match", "Suggested"])
    expect(page.get_by_role("button", name="Add Blobs 2")).to_be_visible()
    press(page, "r", "Rejected")
    page.get_by_text("Rejected pictures").click()
    assert_accessible(page)
    page.get_by_role("button", name="Restore Blobs 1").click()
    expect(cards).to_have_count(2)
    press(page, "a", "Accepted")

    page.go_back()
    expect(page.locator("#next-step")).to_contain_text("1 accepted, 1 to review")


def test_a_corrected_credit_clears_the_licence_question_on_return(page, sign_in, editor):
    book = make_book(sections=1, subsections=1, figures=0)
    give_scores(book, make_entries(1))
    sign_in(page, editor)
    page.goto(reverse("curation:section", args=[book.slug, book.sections.get().pk]))
    card = page.locator(".picture-card.current")

    def return_with(licence):
        Entry.objects.update(licence=licence)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    expect(card).to_contain_text("Its licence is unknown")
    return_with("All rights reserved")
    expect(card).to_contain_text("excludes All rights reserved")
    open_dialog(page, "a")
    page.get_by_label("Caption", exact=True).fill("Typed before")
    return_with("CC0")
    expect(page.locator("#licence-question")).to_have_count(0)
    press(page, "Enter", "Accepted")
    assert [picture.caption for picture in approved_pictures(book)] == ["Typed before"]
