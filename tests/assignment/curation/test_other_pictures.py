"""Weaker matches, and adding, replacing and restoring pictures."""

import re

import pytest
from django.urls import reverse

from assignment.curation.approved import approved_pictures
from assignment.curation.overview import picture_total
from assignment.curation.revisions import curation_of
from assignment.curation.weaker import weaker_matches
from enrich_site.errors import InputError
from tests.factories.curation import act, cards_of, give_scores, review_of


def weaker(book, section=0):
    matches = weaker_matches(review_of(book, section), cards_of(book, section))
    return [(match.subsection.key, match.entry) for match in matches]


def shown(book):
    return [(card.entry, card.state) for card in cards_of(book) if card.subsection.key == "1.1/1"]


def test_weaker_matches_are_listed_once_and_are_no_suggestions(book, photos, editor):
    chances = {"1.1/1": {0: 0.9, 1: 0.15, 2: 0.1, 5: 0.1, 3: 0.04}, "1.1/2": {2: 0.19, 0: 0.1}, "1.2/1": {5: 0.5}}
    give_scores(book, photos, chances)
    assert weaker(book) == [("1.1/1", photos[1]), ("1.1/2", photos[2])]
    assert picture_total(curation_of(book)) == 2

    act(book, editor, "place", photos[1], subsection="1.1/1")
    assert shown(book) == [(photos[1], "pinned"), (photos[0], "suggested")]
    assert weaker(book) == [("1.1/2", photos[2])]
    act(book, editor, "close", photos[1], subsection="1.1/2")
    assert weaker(book) == [("1.1/1", photos[2])]


def test_an_added_picture_leaves_the_suggestion_even_if_it_shows_the_same(book, photos, editor):
    give_scores(book, photos, {"1.1/1": {0: 0.25, 1: 0.21}}, covers={0: ["cell wall", "volcano", "river delta"]})
    act(book, editor, "place", photos[1], subsection="1.1/1", caption="A cell wall, a volcano and a river delta")
    act(book, editor, "accept", photos[1])
    assert shown(book) == [(photos[1], "accepted"), (photos[0], "suggested")]


def test_a_chosen_picture_takes_the_place_of_the_one_that_it_replaces(book, photos, editor):
    card = act(book, editor, "place", photos[5], replaces=photos[0])
    assert (card.subsection.key, card.place) == ("1.1/1", 1)
    act(book, editor, "accept", photos[5], place=0)

    act(book, editor, "accept", photos[2], replaces=photos[5])
    assert [(one.entry, one.place) for one in approved_pictures(book)] == [(photos[2], 0)]
    assert shown(book) == [(photos[2], "accepted")]
    assert [decision.entry for decision in review_of(book).rejected] == [photos[5], photos[0]]


def test_a_restored_picture_returns_as_it_was_and_waits(book, photos, editor):
    act(book, editor, "accept", photos[0], place=2, caption="In my words")
    with pytest.raises(InputError, match="not among"):
        act(book, editor, "restore", photos[0])
    act(book, editor, "close", photos[0])
    card = act(book, editor, "restore", photos[0])
    assert (card.state, card.subsection.key, card.place, card.caption) == ("pinned", "1.1/1", 2, "In my words")
    assert review_of(book).rejected == [] and approved_pictures(book) == []


def test_the_reading_view_shows_accepted_pictures_where_they_stand(book, photos, editor, editor_client):
    for place, entry in enumerate(photos[:3]):
        act(book, editor, "accept", entry, subsection="1.1/1", place=place, caption=f"<Mine {place}>", alt="Blobs")
    act(book, editor, "place", photos[4], subsection="1.1/2", caption="<Mine 9>")
    page = editor_client.get(reverse("books:section", args=["cells", book.sections.first().pk])).text
    found = re.findall(r"&lt;(Mine \d)|(passage 1-1-\d)", page)
    in_order = list(dict.fromkeys(caption or passage for caption, passage in found))
    assert in_order == ["Mine 0", "passage 1-1-1", "Mine 1", "passage 1-1-2", "Mine 2"]
