"""What must not reach an export unnoticed, and what must not get lost on the way."""

import pytest
from django.urls import reverse

from assignment.book_export.edition import Edition
from assignment.book_export.notes import warnings
from assignment.curation.approved import approved_pictures, held_back
from assignment.curation.decide import undo
from assignment.curation.overview import set_policy
from assignment.curation.revisions import curation_of
from enrich_site.errors import InputError
from retrieval.bank.editing import edit_entry, remove_entry
from retrieval.bank.store import NewPicture
from retrieval.books.editing import correct_concepts
from tests.factories.bank import make_entries, photo, store
from tests.factories.books import book_from_markdown, make_book
from tests.factories.curation import act, cards_of, give_scores, review_of
from tests.factories.ownership import agreeing_owner

LAVA = "Lava cools into dark basalt."
ICE = "Glaciers grind wide valleys."
SEA = "Rivers run to the sea."


def revise(*sections):
    return book_from_markdown("# Earth\n\n" + "\n\n".join(f"## {section}" for section in sections), "earth")


def decide_in(book, section, editor, action, entry):
    act(book, editor, action, entry, section, subsection=review_of(book, section).subsections[0].key)


@pytest.fixture
def sizes(db):
    return store(*(NewPicture(f"{w}.jpg", photo(7, (w, w * 3 // 4)), licence="CC0") for w in (200, 400)))


@pytest.mark.parametrize("second", ["reject", "close", "place", "accept"])
@pytest.mark.parametrize("size", [0, 1])
def test_merging_two_sections_keeps_an_accepted_picture_once(sizes, editor, second, size):
    book = revise(f"Fire\n\n{LAVA}", f"Ice\n\n{ICE}", f"Water\n\n{SEA}")
    decide_in(book, 0, editor, "accept", sizes[0])
    decide_in(book, 1, editor, second, sizes[size])
    merged = revise(f"Fire and ice\n\n{LAVA}\n\n{ICE}", f"Water\n\n{SEA}")
    assert [one.paragraph.text for one in approved_pictures(merged)] == [ICE if second == "accept" else LAVA]
    assert (len(cards_of(merged)), held_back(merged)) == (1, [])
    decide_in(merged, 0, editor, "reject", cards_of(merged)[0].entry)
    assert approved_pictures(revise(f"Land\n\n{LAVA}\n\n{ICE}", f"Water\n\n{SEA}")) == []


def test_a_picture_that_lost_its_text_and_was_placed_again_is_not_reported(photos, editor):
    decide_in(revise(f"Fire\n\n{LAVA}", f"Ice\n\n{ICE}"), 0, editor, "accept", photos[0])
    revised = revise(f"Ice\n\n{ICE}", f"Water\n\n{SEA}")
    assert held_back(revised)
    decide_in(revised, 0, editor, "accept", photos[0])
    assert held_back(revised) == []


def test_undo_does_not_bring_back_a_photo_beside_its_other_size(book, sizes, editor, researcher):
    for user, action, entry in [(editor, "accept", 0), (editor, "reject", 0), (researcher, "accept", 1)]:
        decide_in(book, 0, user, action, sizes[entry])
    with pytest.raises(InputError, match="nothing to undo"):
        undo(review_of(book), 3, editor)


def test_a_picture_from_the_books_exercises_is_not_suggested(db):
    book = revise(f"Fire\n\n{LAVA}", f"Ice\n\n{ICE}", "Exercises\n\nName this rock.\n\n![](rock.jpg)")
    give_scores(book, [book.collection.entries.get()])
    assert cards_of(book) == []


def test_the_export_names_a_picture_that_is_in_the_book_twice(sizes, editor):
    book = make_book(subsections=1)
    decide_in(book, 0, editor, "accept", sizes[0])
    decide_in(book, 1, editor, "accept", sizes[1])
    own = review_of(book).figures[0].entry
    edit_entry(own, licence="CC0")
    decide_in(book, 1, editor, "accept", own)
    repeats = [warning for warning in warnings(Edition(book)) if "same picture" in warning]
    assert len(repeats) == 2
    assert repeats[0] == "Figure 2 (400.jpg) is the same picture as Figure 1."


def test_a_licence_that_asks_for_credit_needs_someone_to_credit(book, editor):
    [entry] = make_entries(1, licence="CC BY 4.0")
    with pytest.raises(InputError, match="no author or source"):
        decide_in(book, 0, editor, "accept", entry)
    edit_entry(entry, author="A. Author")
    decide_in(book, 0, editor, "accept", entry)
    edit_entry(entry, author="")
    assert approved_pictures(book) == []


def test_moving_a_picture_does_not_make_one_its_approver(book, photos, editor, researcher):
    act(book, editor, "accept", photos[0])
    act(book, researcher, "place", photos[0], place=0)
    assert [one.approved_by for one in approved_pictures(book)] == [editor.username]
    act(book, researcher, "accept", photos[0], licence_note="By letter")
    assert [one.approved_by for one in approved_pictures(book)] == [researcher.username]


def test_a_page_opened_earlier_does_not_put_the_old_policy_back(book, editor_client):
    url = reverse("curation:book", args=[book.slug])
    assert 'name="initial-policy" value="commercial"' in editor_client.get(url).text
    set_policy(curation_of(book), "no-share-alike")
    form = {"policy": "commercial", "initial-policy": "commercial", "caption_set": "original", "suggest": ""}
    assert editor_client.post(url, form).status_code == 302
    assert curation_of(book).policy == "no-share-alike"


def test_accepting_a_picture_that_was_deleted_meanwhile_shows_the_next(book, photos, editor_client):
    url = reverse("curation:change", args=[book.slug, review_of(book).section.pk])
    form = {"version": 0, "action": "accept", "entry": photos[0].pk, "subsection": "1.1/1"}
    remove_entry(photos[0], agreeing_owner())
    page = editor_client.post(url, form, headers={"HX-Request": "true"}).text
    assert "no longer in the bank" in page
    assert f"picture-{photos[1].image_id}" in page


def test_the_same_picture_under_another_credit_waits_for_approval(book, editor):
    unknown, credited = store(NewPicture("a.jpg", photo(7)), NewPicture("b.jpg", photo(7), licence="CC0"))
    act(book, editor, "accept", unknown, subsection="1.1/1", licence_note="Found it")
    act(book, editor, "place", credited, replaces=unknown)
    assert approved_pictures(book) == []
    act(book, editor, "accept", credited)
    assert [(one.entry, one.licence_note) for one in approved_pictures(book)] == [(credited, "")]


@pytest.mark.parametrize("concept", ["items", "keys", "values"])
def test_a_concept_may_have_the_name_of_a_dictionarys_method(book, editor_client, concept):
    section = book.sections.first()
    correct_concepts(section.subsections.first(), [concept])

    page = editor_client.get(f"/books/{book.slug}/curate/{section.pk}/")

    assert f">{concept}</li>" in page.text
