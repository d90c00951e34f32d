"""Pooled campaigns share a system only where their runs did."""

import pytest

from annotation.campaigns.editing import create_campaign
from annotation.campaigns.states import launch
from annotation.results.verdicts import primary_result
from assignment.curation.approved import curated_run
from assignment.runs.assign import assign
from assignment.runs.plan import Plan
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import act, give_scores
from tests.factories.rater import rating_campaign
from tests.factories.runs import make_run, upload_run
from tests.factories.stats import clear_win, rate, rows_of, study_of


@pytest.fixture
def entries(db):
    return make_entries(6, licence="CC0 1.0")


@pytest.fixture
def book(entries):
    return make_book()


@pytest.fixture
def wave(researcher):
    """A campaign of these runs, whose first section one rater has scored 3, 2, 1 in the order of the systems."""

    def make(name, runs, **values):
        campaign = create_campaign(researcher, name, runs=[run.pk for run in runs], **values)
        launch(campaign)
        scores = dict(zip(campaign.system_names, (3, 2, 1), strict=False))
        rate(campaign, 0, answers={"image_type": "table"}, **scores)
        return campaign

    return make


def pooled(first, second):
    return study_of(first, pool=second.slug).ratings.systems


@pytest.mark.usefixtures("tiny_models")
def test_two_waves_of_the_same_settings_pool_as_one_system(book, wave):
    first = wave("Wave 1", assign(book, Plan(["gold", "joint"], sections=["1.1"])))
    more_sections = wave("Wave 2", assign(book, Plan(["gold", "joint"])))
    other_book = wave("Wave 3", assign(make_book("wars", sections=3), Plan(["gold", "joint"])))

    assert pooled(first, more_sections) == pooled(first, other_book) == ["Gold", "Joint"]


@pytest.mark.parametrize("change", [{"encoder": "another/model"}, {"collections": ["photos"]}])
def test_a_namesake_with_other_settings_stays_apart(book, entries, wave, change):
    gold = make_run(book, "gold")
    first = wave("First", [gold, make_run(book, "joint", entries, sections=["1.1"])])
    later = wave("Later", [gold, make_run(book, "joint", entries, sections=["1.2"], **change)])

    assert pooled(first, later) == ["Gold", "Joint", "Joint (later)"]


def test_a_system_is_found_under_the_name_that_another_campaign_gave_it(book, entries, wave):
    other = make_run(book, "joint", entries, encoder="another/model")
    usual = make_run(book, "joint", entries)
    first = wave("First", [other, usual])
    later = wave("Later", [usual])

    assert pooled(first, later) == [f"Joint (run {other.pk})", f"Joint (run {usual.pk})"]
    assert pooled(later, first) == ["Joint", f"Joint (run {other.pk})"]


def test_rival_runs_of_one_system_pool_only_with_themselves(book, entries, wave):
    rivals = [make_run(book, "joint", entries[:2]), make_run(book, "joint", entries[2:])]
    names = [f"Joint (run {run.pk})" for run in rivals]
    first = wave("First", rivals)

    assert pooled(first, wave("Again", rivals)) == names
    assert pooled(first, wave("Alone", rivals[1:])) == [*names, "Joint"]


@pytest.mark.parametrize(
    ("subsection", "pictures", "same"),
    [("1.2/1", [2], True), ("1.1/1", [0, 1], True), ("1.1/1", [0], True), ("1.1/1", [0, 2], False)],
)
def test_uploads_of_one_name_pool_unless_they_disagree_on_a_section(book, entries, wave, subsection, pictures, same):
    first = wave("First", [upload_run(book, "Theirs", [("1.1/1", entry, None) for entry in entries[:2]])])
    later = wave("Later", [upload_run(book, "Theirs", [(subsection, entries[at], None) for at in pictures])])

    assert pooled(first, later) == (["Theirs"] if same else ["Theirs", "Theirs (later)"])


def test_imported_systems_are_known_by_name_and_only_their_gold_is_ours(book, entries, wave):
    live = wave("Live", [make_run(book, "gold"), make_run(book, "joint", entries)])
    paper = clear_win(2, slug="paper")

    assert pooled(live, paper) == ["Gold", "Joint", "Joint (paper)"]
    assert pooled(paper, clear_win(2, slug="replication")) == ["gold", "joint"]


def test_two_systems_of_one_campaign_never_merge(db):
    fixed = {"question": "local_relevance", "systems": ["Joint", "joint"]}
    campaign = rating_campaign(1, ("Joint", "joint"), slug="own", primary_comparison=fixed)
    rate(campaign, 0, Joint=3, joint=2)

    [row] = rows_of(campaign)

    assert (row["better"], row["worse"], row["difference"], row["primary"]) == ("Joint", "Joint (own)", 1, "yes")
    assert primary_result(study_of(campaign))["systems"] == ["Joint", "Joint (own)"]


def test_picture_types_know_gold_under_any_name_and_leave_curated_pictures_out(book, entries, editor, researcher):
    give_scores(book, entries)
    act(book, editor, "accept", entries[0], subsection="1.1/1")
    golds = [make_run(book, "gold"), make_run(book, "gold", sections=["1.1"])]
    runs = [*golds, curated_run(book), make_run(book, "joint", entries)]
    campaign = create_campaign(researcher, "Pilot", runs=[run.pk for run in runs], equal_budgets=False)
    scores = dict(zip(campaign.system_names, (3, 3, 2, 1), strict=True))
    rate(campaign, 0, answers={"image_type": "table"}, **scores)

    assert {row["source"]: row["mean"] for row in rows_of(campaign, "types")} == {"gold": 3, "automatic": 1}
    assert {row["system"] for row in rows_of(campaign, "pictures", system="gold")} == {str(run) for run in golds}
