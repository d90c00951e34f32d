import pytest

from assignment.curation.suggest import suggest
from assignment.runs.assign import assign
from assignment.runs.plan import Plan
from tests.factories.bank import make_entries
from tests.factories.books import book_from_markdown
from tests.factories.curation import act, cards_of, give_scores
from tests.factories.ranking import make_confident

ECHOES = """# Sound

## Echoes

Bats hunt moths by night.

Dolphins click under water, and so they find the fish that hide in the sand of a murky bay.

Ships copy the idea.
"""


@pytest.mark.parametrize(("caption", "place"), [("A bat", 1), ("Two dolphins", 2), ("A volcano", 3)])
def test_a_picture_found_by_search_follows_the_paragraph_with_its_words(db, editor, caption, place):
    book = book_from_markdown(ECHOES, "sound")
    [entry] = make_entries(1, caption=caption, author="A. Author", licence="CC BY 4.0")
    give_scores(book, [], chances={})
    act(book, editor, "accept", entry, subsection=book.sections.get().subsections.get().key)
    assert [card.place for card in cards_of(book)] == [place]


def test_suggestions_and_runs_put_a_bat_after_the_bats(db, tiny_models, monkeypatch):
    make_confident(monkeypatch)
    monkeypatch.setattr("retrieval.alignment.paragraphs.PIECE_SHARPNESS", 0)  # The tiny encoder knows no meanings.
    book = book_from_markdown(ECHOES, "sound")
    make_entries(1, caption="The bat is hunting for moths in the night", author="A. Author", licence="CC BY 4.0")
    suggest(book)
    [card] = cards_of(book)
    [run] = assign(book, Plan(systems=["enrich"]))
    assert (card.place, card.passage) == (1, "Bats hunt moths by night.")
    assert run.placements.get().paragraph.text == card.passage
