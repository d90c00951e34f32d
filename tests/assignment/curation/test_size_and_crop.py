import pytest

from assignment.curation.approved import approved_pictures
from assignment.curation.decide import undo
from retrieval.books.importing import import_books
from retrieval.models.images import Entry
from tests.factories.curation import act, review_of

CROP = [0.1, 0.2, 0.9, 1.0]


def wishes(book):
    return [(picture.size, picture.crop) for picture in approved_pictures(book)]


@pytest.fixture
def send(book, photos, editor_client):
    def send(**change):
        review = review_of(book)
        address = f"/api/books/{book.slug}/curation/sections/{review.section.pk}/decisions/"
        change.update(entry=photos[0].pk, version=review.version)
        return editor_client.post(address, change, content_type="application/json")

    return send


def test_they_last_through_other_changes_and_can_be_undone(book, editor, send):
    send(action="accept", size="full", crop=CROP)
    reply = send(action="describe", caption="Another")
    assert reply.json()["cards"][0]["layout"]["crop"] == CROP
    assert wishes(book) == [("full", CROP)]

    send(action="describe", size="", crop=[])
    assert wishes(book) == [("", [])]

    review = review_of(book)
    undo(review, review.version, editor)
    assert wishes(book) == [("full", CROP)]


def test_they_move_to_a_revision(tmp_path, photos, editor):
    (tmp_path / "a.md").write_text("# Earth\n\nGranite is hard.")
    book = import_books(tmp_path / "a.md")[0].book
    subsection = book.sections.get().subsections.get()
    act(book, editor, "accept", photos[0], subsection=subsection.key, size="medium", crop=CROP)

    (tmp_path / "a.md").write_text("# Earth\n\nA new start.\n\nGranite is hard.")

    assert wishes(import_books(tmp_path / "a.md", book.slug)[0].book) == [("medium", CROP)]


def test_a_picture_that_may_not_be_changed_is_not_cropped(book, photos, send):
    Entry.objects.filter(pk=photos[0].pk).update(licence="CC BY-ND 4.0")

    reply = send(action="accept", crop=CROP)

    assert reply.status_code == 400
    assert "CC BY-ND 4.0, allows no changed copies" in reply.text
    assert wishes(book) == []


@pytest.mark.parametrize("change", [{"size": "huge"}, {"crop": [0, 0]}, {"crop": "left"}, {"crop": [1, 0, 0, 1]}])
def test_nonsense_is_refused(book, send, change):
    assert send(action="accept", **change).status_code == 400
    assert wishes(book) == []
