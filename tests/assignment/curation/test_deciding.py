import pytest

from assignment.curation.approved import approved_pictures, curated_run, held_back
from assignment.curation.cards import concept_states, next_candidates
from assignment.curation.decide import Change, Conflict, decide, undo
from assignment.curation.overview import set_policy
from assignment.curation.revisions import curation_of
from assignment.models.curation import Decision
from enrich_site.errors import InputError
from retrieval.bank.store import NewPicture
from retrieval.books.removal import delete_book
from retrieval.models.images import Caption, Entry, Image
from tests.factories.bank import make_entries, photo, store
from tests.factories.books import make_book
from tests.factories.curation import act, cards_of, give_scores, review_of
from tests.factories.ownership import agreeing_owner


def shown(book, section=0):
    return [(card.subsection.key, card.entry, card.state) for card in cards_of(book, section)]


def take_back(book, user):
    review = review_of(book)
    undo(review, review.version, user)


def test_a_suggestion_says_why(book, photos):
    card = cards_of(book)[0]
    assert (card.entry, card.place, card.concepts) == (photos[0], 1, ["cell wall"])
    assert card.passage == "A cell wall is the subject of passage 1-1-1."


def test_rejecting_solves_the_whole_section_again(book, photos, editor):
    assert shown(book) == [("1.1/1", photos[0], "suggested"), ("1.1/2", photos[3], "suggested")]
    act(book, editor, "reject", photos[0])
    # The next picture covers "volcano", so the other subsection turns to one that does not repeat it.
    assert shown(book) == [("1.1/1", photos[1], "suggested"), ("1.1/2", photos[4], "suggested")]
    act(book, editor, "reject", photos[1])
    assert shown(book) == [("1.1/2", photos[3], "suggested")]
    review = review_of(book)
    assert [card.entry for card in next_candidates(review, review.subsections[0])] == [photos[2]]


def test_no_picture_here_stops_the_suggestions(book, photos, editor):
    act(book, editor, "close", photos[0])
    assert [key for key, *_ in shown(book)] == ["1.1/2"]


def test_a_picture_is_suggested_once_in_a_book(book, photos, editor):
    shown(book)
    assert shown(book, 1) == [("1.2/1", photos[5], "suggested")]
    act(book, editor, "accept", photos[0])
    shown(book)
    assert shown(book, 1) == [("1.2/1", photos[5], "suggested")]


def test_own_figures_fill_their_place_and_are_never_suggested(photos):
    book = make_book(sections=1, figures=1)
    give_scores(book, photos)
    assert shown(book) == []
    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.5}}, covers={1: ["volcano"]})
    assert shown(book) == [("1.1/1", photos[1], "suggested")]  # but for one picture of a concept that has none
    give_scores(book, [book.collection.entries.first()])
    review = review_of(book)
    assert next_candidates(review, review.subsections[1]) == []


def test_a_heading_is_not_said_to_lack_the_picture_that_stands_under_it(book, photos, editor):
    give_scores(book, photos, {"1.1/1": {0: 0.9}})
    headings = [subsection.title for subsection in review_of(book).subsections]
    suggested = concept_states(review_of(book), cards_of(book))
    act(book, editor, "accept", photos[0])

    assert [suggested[heading] for heading in headings] == ["suggested", "missing"]
    assert concept_states(review_of(book), cards_of(book))[headings[0]] == "pictured"


def test_concepts_move_from_missing_to_pictured(book, photos, editor):
    act(book, editor, "accept", photos[0])
    states = concept_states(review_of(book), cards_of(book))
    assert [states[name] for name in ("cell wall", "volcano", "river delta")] == ["pictured", "suggested", "missing"]
    act(book, editor, "describe", photos[0], caption="Cell walls in river deltas")
    assert concept_states(review_of(book), cards_of(book))["river delta"] == "pictured"


def test_only_accepted_pictures_leave(book, photos, editor):
    act(book, editor, "place", photos[2], subsection="1.1/1", replaces=photos[0])
    assert approved_pictures(book) == []
    act(book, editor, "accept", photos[3], caption="A  volcano\n", alt="")
    act(book, editor, "place", photos[3], subsection="1.1/1", place=0)
    [one] = approved_pictures(book)
    assert (one.subsection.key, one.paragraph, one.caption, one.alt) == ("1.1/1", None, "A volcano", "A volcano")


def test_undo_takes_back_whole_steps_in_turn(book, photos, editor):
    states = [shown(book)]
    act(book, editor, "place", photos[2], subsection="1.1/1", replaces=photos[0])
    states.append(shown(book))
    act(book, editor, "accept", photos[2])
    for state in reversed(states):
        take_back(book, editor)
        assert shown(book) == state
    with pytest.raises(InputError, match="nothing to undo"):
        take_back(book, editor)


def test_undo_never_takes_back_what_another_editor_built_on(book, photos, editor, researcher):
    act(book, editor, "accept", photos[0])
    act(book, researcher, "describe", photos[0], caption="Better")
    with pytest.raises(InputError, match="nothing to undo"):
        take_back(book, editor)
    assert [one.caption for one in approved_pictures(book)] == ["Better"]


@pytest.mark.postgres
def test_of_two_editors_on_one_version_the_second_is_told(book, photos, editor, researcher):
    mine = review_of(book)
    theirs = review_of(book)
    decide(theirs, 0, Change("accept", photos[0]), researcher)
    with pytest.raises(Conflict, match="researcher changed this section"):
        decide(mine, 0, Change("reject", photos[0]), editor)
    assert list(Decision.objects.values_list("state", flat=True)) == ["accepted"]


@pytest.mark.parametrize(
    ("policy", "allowed"),
    [
        ("non-commercial", {"CC0", "CC BY-SA 4.0", "CC BY-NC 2.0"}),
        ("commercial", {"CC0", "CC BY-SA 4.0"}),
        ("no-share-alike", {"CC0"}),
    ],
)
def test_licences_outside_the_policy_take_a_recorded_decision(book, editor, policy, allowed):
    set_policy(curation_of(book), policy)
    licences = ["CC0", "CC BY-SA 4.0", "CC BY-NC 2.0", "All rights reserved", ""]
    for seed, licence in enumerate(licences):
        [entry] = make_entries(1, first_seed=seed, author="A. Author", licence=licence)
        if licence not in allowed:
            with pytest.raises(InputError, match="record why"):
                act(book, editor, "accept", entry, subsection="1.1/1", licence_note="  ")
        act(book, editor, "accept", entry, subsection="1.1/1", licence_note="" if licence in allowed else "By letter")
    assert {one.entry.licence for one in approved_pictures(book) if not one.licence_note} == allowed
    assert len(approved_pictures(book)) == len(licences)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda book: Image.objects.update(blocked=True), "blocked"),
        (lambda book: Entry.objects.update(licence="All rights reserved"), "excludes All rights reserved"),
    ],
)
def test_a_picture_that_loses_its_standing_is_held_back(book, photos, editor, change, reason):
    act(book, editor, "accept", photos[0], licence_note="About the old licence")
    change(book)
    assert approved_pictures(book) == []
    assert reason in held_back(book)[0]
    assert cards_of(book)[0].is_open


def test_a_section_never_gets_one_photo_at_two_sizes(book, editor):
    small, large = store(*(NewPicture(f"{w}.jpg", photo(7, (w, w * 3 // 4)), licence="CC0") for w in (200, 400)))
    act(book, editor, "accept", small, subsection="1.1/1")
    with pytest.raises(InputError, match="already"):
        act(book, editor, "place", large, subsection="1.1/2")
    act(book, editor, "accept", large, subsection="1.1/1", replaces=small)
    assert [one.entry for one in approved_pictures(book)] == [large]


def test_generated_alt_text_is_marked_until_it_is_rewritten(book, photos, editor):
    Caption.objects.create(image=photos[0].image, set_name="drafts", text="Blobs of colour")
    act(book, editor, "accept", photos[0])
    assert [(one.alt, one.alt_generated) for one in approved_pictures(book)] == [("Blobs of colour", True)]
    act(book, editor, "describe", photos[0], alt="A cell wall")
    assert [(one.alt, one.alt_generated) for one in approved_pictures(book)] == [("A cell wall", False)]


def test_the_curated_run_has_own_figures_and_approved_pictures(photos, editor):
    book = make_book(subsections=1)
    act(book, editor, "accept", photos[0], subsection="1.1/1", place=0)
    run = curated_run(book)
    assert [one.name for one in run.placements.all()] == [photos[0].name, "cells/1-1-1.jpg"]
    assert [section.key for section in run.sections.all()] == ["1.1"]
    assert curated_run(book) == run
    delete_book(book, agreeing_owner())
    assert not Decision.objects.exists()
