import pytest

from assignment.curation.approved import approved_pictures, held_back
from assignment.curation.cards import next_candidates, solve_cards
from assignment.curation.decide import Change, Conflict, decide, undo
from retrieval.bank.store import NewPicture, store_pictures
from retrieval.models.books import Figure
from retrieval.pixels.files import read_file
from tests.factories.books import book_from_markdown
from tests.factories.curation import act, give_scores, review_of

LAVA = "Lava flows from the vent and cools into dark basalt rock."
ASH = "Ash rises high into the sky and drifts for hundreds of miles."
ICE = "Glaciers grind their valleys into the shape of a wide trough."
NEW = "Nobody had expected such an eruption in that quiet year."


def revise(volcanoes, glaciers=(ICE,), heading="Volcanoes"):
    parts = ["# Earth", f"## {heading}", *volcanoes, "## Glaciers", *glaciers, "## Rivers", "They run to the sea."]
    return book_from_markdown("\n\n".join(parts), "earth")


@pytest.fixture
def first(photos, editor):
    book = revise([LAVA, ASH])
    key = review_of(book).subsections[0].key
    act(book, editor, "reject", photos[1], subsection=key)
    act(book, editor, "accept", photos[0], subsection=key, place=2, caption="An ash cloud")
    return book


def places(book):
    return [(one.subsection.title, one.paragraph and one.paragraph.text) for one in approved_pictures(book)]


@pytest.mark.parametrize(
    ("revision", "place"),
    [
        ({"volcanoes": [NEW, LAVA, ASH, NEW + " Again."]}, ("Volcanoes", ASH)),
        ({"volcanoes": [ASH, LAVA], "heading": "Fire"}, ("Fire", ASH)),
        ({"volcanoes": [ASH.replace("miles", "leagues"), LAVA]}, ("Volcanoes", ASH.replace("miles", "leagues"))),
        ({"volcanoes": [LAVA], "glaciers": [ASH, ICE]}, ("Glaciers", ASH)),
        ({"volcanoes": [LAVA, NEW]}, ("Volcanoes", LAVA)),
        ({"volcanoes": [NEW]}, ("Volcanoes", NEW)),
    ],
    ids=["inserted", "renamed", "reworded", "moved", "deleted", "rewritten"],
)
def test_a_picture_follows_its_paragraph(first, revision, place):
    revised = revise(**revision)
    assert places(revised) == [place]
    assert [(one.caption, one.subsection.section.book) for one in approved_pictures(revised)] == [
        ("An ash cloud", revised)
    ]


def test_rejections_and_undo_carry_over(first, photos, editor):
    revised = revise([NEW, LAVA, ASH])
    give_scores(revised, photos[:3])
    review = review_of(revised)
    undo(review, review.version, editor)
    review = review_of(revised)
    offered = [card.entry for card in solve_cards(review) + next_candidates(review, review.subsections[0])]
    assert offered == [photos[0], photos[2]]


def test_a_picture_whose_text_is_gone_waits_for_its_return(first):
    without = revise([NEW], heading="Earthquakes")
    assert places(without) == []
    assert "no longer in the book" in held_back(without)[0]
    assert places(revise([ASH])) == [("Volcanoes", ASH)]


def test_a_decision_on_the_old_text_is_refused(first, photos, editor):
    review = review_of(first)
    places(revise([ASH]))
    with pytest.raises(Conflict):
        decide(review, review.version, Change("reject", photos[0]), editor)


def test_an_exported_picture_that_came_back_as_a_figure_is_not_inserted_twice(first, photos):
    revised = revise([NEW, ASH])
    [entry] = store_pictures(
        revised.collection, [NewPicture("a.jpg", read_file(photos[0].image.original_path))]
    ).entry_ids
    Figure.objects.create(subsection=review_of(revised).subsections[0], entry_id=entry, place=2)
    assert places(revised) == held_back(revised) == []
