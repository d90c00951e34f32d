"""A picture's way from a card's Search to the printed page."""

import html
import re

import pytest
from PIL import Image

from assignment.book_export.edition import Edition
from assignment.book_export.exporting import export_book
from assignment.curation.approved import curated_run
from retrieval.bank.editing import edit_entry
from retrieval.models.images import Entry
from tests.factories.bank import photo
from tests.factories.curation import act, cards_of, give_scores, review_of

MATURE = "https://commons.wikimedia.org/wiki/File:Mature.jpg"


def address(book):
    return f"/books/cells/curate/{book.sections.first().pk}/"


def search(client, book, words):
    return client.get(address(book) + "web/", {"q": words}).text


def choose(client, book, words, change_token=str):
    token = re.search(r'"picture": "([^"]+)"', search(client, book, words))[1]
    data = {"picture": change_token(html.unescape(token)), "subsection": "1.1/2", "version": review_of(book).version}
    return client.post(address(book) + "web/take/", data)


@pytest.fixture
def thumbnail(web, book, editor_client):
    choose(editor_client, book, "https://commons.wikimedia.org/wiki/File:Volcano_near.jpg")
    return Entry.objects.get()


def exported_width(book, folder):
    notes = export_book(book, folder / "book.md")
    [file] = folder.rglob("*.jpg")
    return Image.open(file).width, notes


def test_a_search_stores_nothing_names_no_other_host_and_asks_openverse_once(web, book, editor_client):
    page = search(editor_client, book, "volcano")
    search(editor_client, book, "volcano")

    assert re.findall(r'src="(.{15})', page) == ["data:image/jpeg"] * page.count("<img")
    assert page.count("A volcano\n") >= 2
    assert "is the subject" not in page
    assert web.replies.url not in page
    assert web.counts["openverse"] == 1
    assert not Entry.objects.exists()


def test_the_web_does_not_repeat_a_hit_from_the_bank(web, book, editor_client, thumbnail):
    with_hit = editor_client.get(address(book) + "web/", {"q": "volcano", "hit": thumbnail.pk}).text
    assert with_hit.count("<img") == search(editor_client, book, "volcano").count("<img") - 1
    assert 'data-key="1"' not in with_hit


def test_the_banks_hits_do_not_wait_for_the_web(web, book, editor_client, tiny_models):
    asked = {"q": "volcano & ash", "subsection": "1.1/2"}
    assert "web/?q=volcano%20%26%20ash" in editor_client.get(address(book) + "search/", asked | {"web": "on"}).text
    assert "web/" not in editor_client.get(address(book) + "search/", asked).text
    assert web.requests == []


def test_a_search_names_the_source_that_is_down_and_the_address_that_is_no_file(web, book, editor_client):
    web.throttled = {"openverse": 600}
    page = search(editor_client, book, "volcano")
    assert "Openverse is too busy" in page
    assert "<img" in page
    assert "not the address of a picture" in search(editor_client, book, "https://example.org/a.jpg")


def test_a_changed_choice_is_refused(web, book, editor_client):
    assert choose(editor_client, book, "volcano", lambda token: token[:-2]).status_code == 400
    assert not Entry.objects.exists()


def test_a_mature_file_comes_by_its_address_but_is_never_suggested(web, book, editor_client):
    assert "Marked as mature" in search(editor_client, book, MATURE)
    choose(editor_client, book, MATURE)
    mature = Entry.objects.get()
    assert [card.entry for card in cards_of(book)] == [mature]
    editor_client.post(address(book) + "undo/", {"version": 1})

    give_scores(book, [mature])
    assert cards_of(book, 0) == cards_of(book, 1) == []


def test_the_full_size_comes_on_acceptance_and_the_decision_holds(web, book, editor, thumbnail, run_jobs):
    assert run_jobs() == []
    crop = [0.1, 0.1, 0.9, 0.9]
    act(book, editor, "accept", thumbnail, place=1, caption="Mine", size="medium", crop=crop)
    assert not cards_of(book)[0].layout.is_too_small

    run_jobs()
    edit_entry(thumbnail, author="The true author")

    [card] = cards_of(book)
    assert (card.state, card.place, card.caption, card.size, card.crop) == ("accepted", 1, "Mine", "medium", crop)
    assert card.layout.image.width == 1280
    assert Edition(book).insertions[0].image.width == 1280
    assert curated_run(book).placements.get().image.width == 1280
    assert len(set(Entry.objects.values_list("image__group"))) == 1


def test_an_export_fetches_the_full_size_or_names_the_picture(web, book, editor, thumbnail, tmp_path):
    act(book, editor, "accept", thumbnail)
    web.down = {"media"}
    width, notes = exported_width(book, tmp_path / "first")
    assert width == 330
    assert "Volcano near.jpg is only a thumbnail" in notes[0]

    web.down = set()
    width, notes = exported_width(book, tmp_path / "second")
    assert width == 1280
    assert "thumbnail" not in " ".join(notes)


def test_a_file_that_was_replaced_on_its_site_is_not_printed(web, book, editor, thumbnail, tmp_path):
    act(book, editor, "accept", thumbnail)
    [on_commons] = [each for each in web.replies.by_identifier.values() if each.name == thumbnail.name]
    on_commons.data = photo(99)

    width, notes = exported_width(book, tmp_path)

    assert width == 330
    assert "replaced by another picture" in notes[0]
    assert list(Entry.objects.all()) == [thumbnail]
