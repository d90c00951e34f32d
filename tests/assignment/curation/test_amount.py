"""One number of pictures for runs, Curate and Profile, and asking for another."""

import csv
import dataclasses
import io
from collections import Counter

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse

from assignment.curation.amount import ask_for
from assignment.curation.overview import picture_total
from assignment.curation.revisions import curation_of
from assignment.curation.suggest import suggest
from assignment.curation.weaker import weaker_matches
from assignment.models.runs import Run
from assignment.runs import assign as assigning
from assignment.runs.plan import Plan
from assignment.solver.systems import FITS, WEAK
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import act, cards_of, give_scores, review_of


@pytest.fixture
def bare(db, tiny_models, monkeypatch):
    """A book without figures, whose subsections compete for pictures by seeded chances."""
    score_sections = assigning.score_sections

    def with_seeded_chances(*arguments):
        random = np.random.default_rng(0)
        shortlists = []
        for shortlist in score_sections(*arguments):
            shape = shortlist.relevance.shape
            fitting = random.uniform(FITS, 1, shape)
            others = random.uniform(WEAK / 2, FITS, shape)
            chances = np.where(random.random(shape) < 0.12, fitting, others)
            shortlists.append(dataclasses.replace(shortlist, confidence=chances))
        return shortlists

    monkeypatch.setattr(assigning, "score_sections", with_seeded_chances)
    monkeypatch.setattr("assignment.runs.budgets.TEXT_PER_PICTURE", 100)
    make_entries(20, caption="Photo {}")
    return make_book("bare", sections=3, figures=0)


def curated(book):
    pictures = set()
    for section in range(book.sections.count()):
        pictures.update((card.subsection.key, card.entry.name) for card in cards_of(book, section))
    return pictures


def placed(run):
    return set(run.placements.values_list("subsection__key", "name"))


def printed(*arguments):
    output = io.StringIO()
    call_command("assign", "bare", *arguments, stdout=output, stderr=io.StringIO())
    return {(row["subsection"], row["image"]) for row in csv.DictReader(io.StringIO(output.getvalue()))}


def test_the_command_the_form_curate_and_profile_agree(bare, editor_client, api, run_jobs):
    profile = reverse("profile:book", args=["bare"])
    assert "Find suggestions" in editor_client.get(profile).text

    by_command = printed("--budget", "predicted")
    assert api.get("/api/books/bare/profile/").json()["suggested_pictures"] == len(by_command)
    Run.objects.all().delete()
    form = {"systems": ["enrich"], "budget": "predicted", "unit": "subsection", "scope": "section"}
    editor_client.post(reverse("runs:book", args=["bare"]), form | {"caption_set": "original"})
    run_jobs()
    suggest(bare)

    assert by_command == placed(Run.objects.get()) == curated(bare)
    assert len({name for _, name in by_command}) == len(by_command) > 6
    assert f"<strong>{len(by_command)} pictures</strong>" in editor_client.get(profile).text


@pytest.mark.parametrize("options", [{}, {"beta": 0.5, "unit": "paragraph"}])
def test_every_system_gets_enrichs_counts(bare, options):
    expected = Counter(key for key, _ in printed())
    for run in assigning.assign(bare, Plan(["local", "global", "joint", "enrich"], **options)):
        assert Counter(run.placements.values_list("subsection__key", flat=True)) == expected


def test_the_command_and_curate_agree_on_about_so_many(bare):
    suggest(bare)
    for about in (3, 14):
        ask_for(curation_of(bare), about)
        assert curated(bare) == printed("--about", str(about))
        assert len(curated(bare)) == about
    suggest(bare)
    assert len(curated(bare)) == 14


def test_decisions_stay_and_count_towards_the_number(book, photos, editor):
    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.6, 2: 0.1}, "1.2/1": {3: 0.15, 4: 0.01}}, most=6)
    act(book, editor, "reject", photos[0])
    act(book, editor, "accept", photos[5], subsection="1.1/2")
    for about, expected in ((0, [5]), (3, [1, 3, 5]), (50, [1, 2, 3, 5]), (None, [1, 5])):
        ask_for(curation_of(book), about)
        assert {name for _, name in curated(book)} == {photos[at].name for at in expected}
        assert picture_total(curation_of(book)) == len(expected)


def test_own_figures_count_against_what_fits(photos):
    book = make_book(sections=1, figures=1)
    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.6, 2: 0.3, 3: 0.1}}, most=6)
    assert [card.entry for card in cards_of(book)] == photos[:2]


def test_scores_and_suggestions_of_an_earlier_version_open(book):
    before = curated(book)
    for section in curation_of(book).sections.all():
        del section.scores["weak"]
        del section.solved_with["picks"]
        del section.solved_with["least_chance"]
        section.save()
    assert curated(book) == before
    ask_for(curation_of(book), 1)
    assert len(curated(book)) == 1


def test_the_page_and_the_api_ask_for_fewer_and_more(book, photos, editor_client, api):
    def ask(**fields):
        return editor_client.post(reverse("curation:amount", args=["cells"]), fields, follow=True)

    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.6, 2: 0.1}, "1.2/1": {3: 0.3}}, most=6)
    first = editor_client.get(reverse("curation:book", args=["cells"])).context
    assert ask(about=first["steps"].fewer).context["waiting"] == 2
    assert ask(about=0, version=first["amount_version"].value).context["waiting"] == 2
    assert "whole number" in ask(about="-1").text
    more = ask(about=first["steps"].more)
    assert more.context["waiting"] == 4 and "No other picture matches" in more.text
    assert [card.weak for card in cards_of(book)] == [False, False, True]

    overview = api.put("/api/books/cells/curation/amount/", {"about": None}, "json").json()
    assert (overview["about"], [row["waiting"] for row in overview["sections"]]) == (None, [2, 1])
    make_book("unscored")
    assert api.put("/api/books/unscored/curation/amount/", {"about": 3}, "json").status_code == 400


def test_a_book_with_no_suggestion_says_why(book, photos, editor, editor_client):
    overview = reverse("curation:book", args=["cells"])
    give_scores(book, photos, {"1.1/1": {0: 0.1}})
    assert "no picture in the bank fits" in editor_client.get(overview).text
    give_scores(book, photos, {"1.1/1": {0: 0.9}})
    act(book, editor, "reject", photos[0])
    assert "were rejected" in editor_client.get(overview).text


def test_more_goes_to_bare_parts_first_and_then_beyond_a_subsections_limit(book, photos):
    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.3, 2: 0.06, 4: 0.04}, "1.2/1": {3: 0.1}}, most=1)
    assert [match.entry for match in weaker_matches(review_of(book), cards_of(book))] == photos[1:3]
    for about, expected in ((2, [0, 3]), (3, [0, 1, 3]), (9, [0, 1, 2, 3]), (None, [0])):
        ask_for(curation_of(book), about)
        assert {name for _, name in curated(book)} == {photos[at].name for at in expected}
