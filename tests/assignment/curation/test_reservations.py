"""Looking at a book's curation changes nothing, and the count of what is to review is what the pages show."""

import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assignment.curation.book_pictures import BookPictures
from assignment.curation.decide import last_step, undo
from assignment.curation.overview import section_progress
from assignment.curation.revisions import curation_of
from assignment.models.curation import CuratedSection, Curation, Decision
from retrieval.bank.editing import remove_entry, set_blocked
from retrieval.books.editing import correct_concepts
from tests.factories.books import make_book
from tests.factories.curation import act, cards_of, give_scores, review_of
from tests.factories.ownership import agreeing_owner


def counted(book):
    return [row.waiting for row in section_progress(BookPictures(curation_of(book)))]


def shown(book):
    return [sum(card.is_open for card in cards_of(book, at)) for at in range(book.sections.count())]


def writes_of_reading(client, book):
    section = book.sections.first()
    subsection = section.subsections.first().key
    addresses = [
        f"/books/{book.slug}/curate/",
        f"/books/{book.slug}/curate/{section.pk}/",
        f"/books/{book.slug}/curate/{section.pk}/candidates/?subsection={subsection}",
        f"/books/{book.slug}/export/",
        f"/api/books/{book.slug}/curation/",
        f"/api/books/{book.slug}/curation/sections/{section.pk}/",
        f"/api/books/{book.slug}/placements.csv",
    ]
    with CaptureQueriesContext(connection) as queries:
        for address in addresses:
            assert client.get(address).status_code == 200
    return [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def test_reading_writes_nothing_after_a_picture_is_blocked(book, photos, editor_client):
    set_blocked(photos[0].image, True)

    assert writes_of_reading(editor_client, book) == []


def test_reading_a_new_book_writes_nothing(editor_client):
    assert writes_of_reading(editor_client, make_book()) == []


def test_the_import_of_a_revision_carries_the_decisions_over(book, photos, editor, editor_client):
    act(book, editor, "accept", photos[0])

    revised = make_book(figures=0, paragraphs=3)

    assert Decision.objects.get().subsection.section.book == revised
    assert writes_of_reading(editor_client, revised) == []


def test_a_book_from_before_the_upgrade_gets_its_curation(db):
    book = make_book()
    Curation.objects.all().delete()

    assert counted(book) == [0, 0]


def test_the_count_follows_blocking_and_unblocking(book, photos, editor):
    assert counted(book) == [2, 1]

    set_blocked(photos[5].image, True)
    assert counted(book) == [2, 0]

    act(book, editor, "accept", photos[0])
    set_blocked(photos[5].image, False)
    assert counted(book) == [1, 1]


def test_the_count_follows_a_deletion(book, photos):
    remove_entry(photos[5], agreeing_owner())

    assert counted(book) == [2, 0]


def test_a_picture_that_one_section_rejects_is_anothers_until_that_is_undone(book, photos, editor):
    act(book, editor, "reject", photos[0])

    assert CuratedSection.objects.get(section=book.sections.last()).suggested == [photos[0].image_id]

    undo(review_of(book), 1, editor)

    assert CuratedSection.objects.get(section=book.sections.last()).suggested == [photos[5].image_id]
    assert cards_of(book)[0].entry == photos[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_count_is_what_the_pages_show_whatever_happens(photos, editor, seed):
    rng = random.Random(seed)
    book = make_book(sections=3, figures=0)
    chances = {}
    for section in book.sections.all():
        for subsection in section.subsections.all():
            chances[subsection.key] = {at: rng.uniform(0.1, 0.5) for at in rng.sample(range(6), 3)}
    give_scores(book, photos, chances, covers={0: ["volcano"], 1: ["volcano", "cell wall"], 2: ["cell wall"]})

    for _ in range(12):
        at = rng.randrange(3)
        review = review_of(book, at)
        suggested = [card.entry for card in cards_of(book, at) if card.state == "suggested"]
        event = rng.choice(["accept", "reject", "close", "undo", "block", "correct"])
        if event == "block":
            entry = rng.choice(photos)
            if not entry.decisions.exists():  # An accepted picture that is blocked counts as held back instead.
                set_blocked(entry.image, not entry.image.blocked)
        elif event == "correct":
            correct_concepts(review.subsections[0], [rng.choice(["volcano", "photo"])])
        elif event == "undo" and last_step(review, editor):
            undo(review, review.version, editor)
        elif event != "undo" and suggested:
            act(book, editor, event, rng.choice(suggested), at)

        assert counted(book) == shown(book)
