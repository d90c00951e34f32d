import pytest

from tests.assignment.curation.test_revisions import ASH, ICE, LAVA, NEW, revise
from tests.factories.curation import act, review_of


@pytest.fixture(autouse=True)
def accepted(photos, editor):
    book = revise([LAVA, ASH])
    key = review_of(book).subsections[0].key
    act(book, editor, "reject", photos[1], subsection=key, place=2)
    act(book, editor, "accept", photos[0], subsection=key, place=2)


@pytest.mark.parametrize(
    ("revision", "start"),
    [
        ({"volcanoes": [NEW, LAVA, ASH]}, None),
        ({"volcanoes": [LAVA, ASH], "heading": "Fire"}, None),
        ({"volcanoes": [LAVA, ASH.replace("miles", "leagues")]}, None),
        ({"volcanoes": [ASH, LAVA]}, "The paragraphs around it changed their order."),
        ({"volcanoes": [LAVA], "glaciers": [ASH, ICE]}, "It moved with its text from “Volcanoes”."),
        ({"volcanoes": [LAVA, NEW]}, "It lost its paragraph, “Ash rises high into the sky and drifts…”."),
        ({"volcanoes": [NEW], "heading": "Fire"}, "Its text, in “Volcanoes”, is no longer in the book"),
    ],
    ids=["inserted", "renamed", "reworded", "reordered", "moved", "deleted", "gone"],
)
def test_pictures_that_moved_or_lost_their_paragraph_are_listed(editor_client, revision, start):
    notes = [note.text[: len(start or "")] for note in revise(**revision).revision_notes.all()]
    assert notes == ([start] if start else [])
    for address in ("/books/earth/", "/books/earth/curate/"):
        assert ("Pictures to check" in editor_client.get(address).text) == bool(start)
