from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F

from assignment.curation.amount import ask_for
from assignment.curation.decide import undo
from assignment.curation.revisions import curation_of
from assignment.learning import relearning
from assignment.learning.jobs import learn_from_decisions
from assignment.learning.visits import note_visit, sections_in_hand
from assignment.models.visits import Visit
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import save_vectors
from retrieval.models.vectors import Vector
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import act, cards_of, give_scores, review_of


@pytest.fixture
def pictures(db):
    """The even ones look like photographs, and the odd ones like diagrams."""
    entries = make_entries(8, author="A. Author", licence="CC BY 4.0", first_seed=100)
    looks = np.eye(2)[np.arange(8) % 2]
    save_vectors(find_encoder(), Vector.Kind.IMAGE, [entry.image_id for entry in entries], looks)
    return entries


@pytest.fixture
def book(pictures):
    """Everywhere a photograph leads a diagram narrowly."""
    book = make_book(sections=3, figures=0)
    chances = {f"1.{n + 1}/1": {2 * n: 0.52, 2 * n + 1: 0.5} for n in range(3)}
    give_scores(book, pictures, chances)
    return book


def prefer_a_diagram(book, editor, pictures):
    act(book, editor, "place", pictures[1], subsection="1.1/1", replaces=pictures[0])


def shown(book, section):
    return [card.entry for card in cards_of(book, section)]


def page_of(book, section):
    return f"/books/{book.slug}/curate/{review_of(book, section).section.pk}/"


def test_choosing_another_picture_teaches_the_rest_and_undo_takes_it_back(
    book, editor, editor_client, pictures, run_jobs
):
    prefer_a_diagram(book, editor, pictures)
    assert shown(book, 1) == [pictures[2]]
    run_jobs()
    assert (shown(book, 1), shown(book, 2)) == ([pictures[3]], [pictures[5]])
    for path in (f"/books/{book.slug}/curate/", page_of(book, 1)):
        assert "have learned from 2 decisions" in editor_client.get(path).text

    undo(review_of(book), 1, editor)
    run_jobs()
    assert [(card.entry, card.chance) for card in cards_of(book, 1)] == [(pictures[2], 0.52)]
    assert "have learned" not in editor_client.get(page_of(book, 1)).text


def test_many_decisions_wait_for_one_job_and_leave_one_row(book, editor, pictures, run_jobs):
    act(book, editor, "reject", pictures[0])
    act(book, editor, "accept", pictures[1])
    assert len(run_jobs()) == 1
    act(book, editor, "reject", pictures[1])
    run_jobs()
    assert learn_from_decisions.jobs().count() == 1


def test_an_open_section_keeps_its_cards_and_its_version(book, editor, outsider_client, pictures, run_jobs):
    digest = review_of(book, 1).curated.suggestions_digest
    assert outsider_client.post(page_of(book, 1) + "opened/", {"shown": digest}).status_code == 204
    prefer_a_diagram(book, editor, pictures)
    run_jobs()
    assert (shown(book, 1), shown(book, 2)) == ([pictures[2]], [pictures[5]])
    assert [review_of(book, section).version for section in (1, 2)] == [0, 0]


def test_so_does_one_that_is_opened_while_it_learns(book, editor, pictures, run_jobs, monkeypatch):
    choose_again = relearning._choose_again

    def open_meanwhile(ahead):
        choose_again(ahead)
        note_visit(review_of(book, 1).curated, editor)

    monkeypatch.setattr(relearning, "_choose_again", open_meanwhile)
    prefer_a_diagram(book, editor, pictures)
    run_jobs()
    assert (shown(book, 1), shown(book, 2)) == ([pictures[2]], [pictures[5]])


def test_a_page_that_was_overtaken_on_its_way_is_drawn_again(book, editor, editor_client, pictures, run_jobs):
    digest = review_of(book, 1).curated.suggestions_digest
    prefer_a_diagram(book, editor, pictures)
    run_jobs()
    assert editor_client.post(page_of(book, 1) + "opened/", {"shown": digest})["HX-Refresh"] == "true"


def test_a_program_can_still_accept_what_it_was_shown(book, editor, pictures, run_jobs):
    prefer_a_diagram(book, editor, pictures)
    run_jobs()
    assert act(book, editor, "accept", pictures[2], section=1).subsection.key == "1.2/1"


def test_a_picture_given_up_ahead_displaces_no_open_card(book, editor, pictures, run_jobs):
    chances = {"1.1/1": {0: 0.52, 1: 0.5}, "1.2/1": {4: 0.4, 2: 0.39}, "1.3/1": {4: 0.52, 5: 0.5}}
    give_scores(book, pictures, chances)
    ask_for(curation_of(book), None)
    assert (shown(book, 1), shown(book, 2)) == ([pictures[2]], [pictures[4]])
    note_visit(review_of(book, 1).curated, editor)
    prefer_a_diagram(book, editor, pictures)
    run_jobs()
    assert (shown(book, 1), shown(book, 2)) == ([pictures[2]], [pictures[5]])


def test_an_old_visit_counts_only_if_it_is_the_editors_last(book, editor):
    for section in (2, 1):
        note_visit(review_of(book, section).curated, editor)
    assert len(sections_in_hand(curation_of(book))) == 2
    Visit.objects.update(opened=F("opened") - timedelta(hours=1))
    assert sections_in_hand(curation_of(book)) == {review_of(book, 1).section.pk}


@pytest.mark.parametrize(("about", "left"), [(None, 0), (4, 2)])
def test_rejections_thin_out_doubtful_suggestions_unless_a_number_was_asked_for(
    book, editor, pictures, run_jobs, about, left
):
    give_scores(book, pictures, {"1.1/1": {0: 0.9}, "1.1/2": {1: 0.9}, "1.2/1": {2: 0.25}, "1.3/1": {3: 0.24}})
    ask_for(curation_of(book), about)
    act(book, editor, "reject", pictures[0])
    act(book, editor, "reject", pictures[1])
    run_jobs()
    assert len(shown(book, 1) + shown(book, 2)) == left
