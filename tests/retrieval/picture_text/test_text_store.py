import pytest

from retrieval.picture_text.store import Line, save_lines, stored_lines, stored_texts
from tests.factories.bank import make_entries

pytestmark = pytest.mark.django_db

LINES = [Line("Cell wall", 0.99, 0.05), Line("Nucleus", 0.8, 0.04)]


@pytest.mark.parametrize("most_looked_up", [1, 100])
def test_only_pictures_that_were_read_have_a_text(monkeypatch, most_looked_up):
    monkeypatch.setattr("retrieval.picture_text.store.MOST_LOOKED_UP", most_looked_up)
    diagram, photo, broken, unread, other = [entry.image_id for entry in make_entries(5)]
    save_lines({other: LINES, diagram: LINES, photo: [], broken: None, "deleted": LINES})
    asked = [diagram, photo, broken, unread, "deleted"]
    assert stored_texts(asked) == {diagram: "Cell wall\nNucleus", photo: "", broken: ""}
    assert stored_lines(asked) == {diagram: LINES, photo: [], broken: []}


def test_saving_again_replaces_the_text():
    sha256 = make_entries(1)[0].image_id
    save_lines({sha256: None})
    save_lines({sha256: LINES[:1]})
    assert stored_texts([sha256]) == {sha256: "Cell wall"}
