from collections import Counter

import pytest

from annotation.campaigns import item_storage, jobs
from annotation.campaigns.editing import copy_campaign, create_campaign, update_campaign
from annotation.campaigns.states import launch
from annotation.kinds import sections
from annotation.kinds.rating.kind import Rating
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.systems import links_of
from annotation.tasks.design import Design
from assignment.curation.approved import curated_run
from assignment.models.runs import Placement, Run
from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from tests.factories.bank import make_entries
from tests.factories.books import book_from_markdown, make_book
from tests.factories.curation import act, give_scores
from tests.factories.runs import make_run, upload_run


def shown(campaign):
    item_pictures = ItemPicture.objects.filter(item__campaign=campaign).order_by("pk")
    return list(item_pictures.values_list("item__passage__key", "system", "subsection", "position", "image", "name"))


def keys(campaign):
    return [f"{item.passage.book}:{item.passage.key}" for item in campaign.items.order_by("position")]


def test_items_hold_every_placement_of_every_run(researcher, runs):
    campaign = create_campaign(researcher, "Pilot", runs=runs, raters_per_item=2)

    placements = Placement.objects.values_list(
        "subsection__section__key", "run__label", "subsection__key", "position", "image", "name"
    )
    assert sorted(shown(campaign)) == sorted(placements)
    assert campaign.system_names == ["Local", "Joint"]
    assert list(campaign.items.values_list("position", "open_places").order_by("position")) == [(0, 2), (1, 2), (2, 2)]
    assert "passage 1-1-2" in campaign.passages.get(key="1.1").subsections[0]["html"]


def test_no_figure_number_or_caption_is_frozen(researcher):
    text = "# Mills\n\n## Sails\n\nSails turn (Figure 7).\n\n![](mill.jpg)\n\nFigure 7. A Dutch windmill.\n"
    run = make_run(book_from_markdown(text), "local", make_entries(1))

    [part] = create_campaign(researcher, "Pilot", runs=[run.pk]).passages.get().subsections

    assert "Sails turn." in part["html"]
    assert "7" not in part["html"] and "Dutch" not in part["html"]


def test_equal_budgets_keep_the_best_scores_in_reading_order(researcher, book, runs):
    scored = zip(make_entries(4, first_seed=10), [0.1, 0.7, 0.2, 0.9], strict=True)
    generous = upload_run(book, "Generous", [("1.1/1", entry, score) for entry, score in scored])

    campaign = create_campaign(researcher, "Pilot", runs=[runs[0], generous.pk])

    assert [row[-1] for row in shown(campaign) if row[1] == "Generous"] == ["photo-11.jpg", "photo-13.jpg"]
    assert [(system["pictures"], system["left_out"]) for system in campaign.systems] == [(2, 0), (2, 2)]
    update_campaign(campaign, researcher, equal_budgets=False)
    assert Counter(row[1] for row in shown(campaign)) == {"Local": 2, "Generous": 4}


def test_runs_of_one_system_are_one_system_across_books_and_samples_are_stratified(researcher, runs):
    other = make_book("wars", sections=6, subject="history")
    runs += [make_run(other, system, make_entries(2)).pk for system in ("local", "joint")]

    first, again, reseeded = (
        create_campaign(researcher, "Pilot", runs=runs, section_sample=4, stratify_by="subject", seed=seed)
        for seed in (1, 1, 2)
    )

    assert first.system_names == ["Local", "Joint"]
    assert Counter(first.passages.values_list("subject", flat=True)) == {"science": 2, "history": 2}
    assert keys(first) == keys(again) != keys(reseeded)
    assert [first.slug, again.slug] == ["pilot", "pilot-2"]


def test_a_sample_by_subject_needs_every_books_subject(researcher, book):
    make_book("wars", subject="")

    with pytest.raises(InputError, match="“Wars” has no subject"):
        create_campaign(
            researcher, "Pilot", "screening", books=["cells", "wars"], section_sample=2, stratify_by="subject"
        )


def test_two_variants_of_one_system_keep_apart(researcher, book, runs):
    variant = make_run(book, "joint", make_entries(2, first_seed=20))

    campaign = create_campaign(researcher, "Pilot", runs=[runs[1], variant.pk])

    assert campaign.system_names == [f"Joint (run {runs[1]})", f"Joint (run {variant.pk})"]


def test_runs_by_two_encoders_never_merge(researcher, book):
    entries = make_entries(2)
    local = make_run(book, "local", entries)
    first = make_run(book, "joint", entries, sections=["1.1"], encoder="one/model")
    second = make_run(book, "joint", entries, sections=["1.2"], encoder="another/model")

    with pytest.raises(InputError, match="No section was run by all") as refusal:
        create_campaign(researcher, "Pilot", runs=[local.pk, first.pk, second.pk])

    assert f"Joint (run {first.pk}) used one/model" in str(refusal.value)
    assert f"Joint (run {second.pk}) used another/model" in str(refusal.value)


def test_a_campaign_and_its_copy_refer_to_the_systems_after_the_runs_are_gone(researcher, runs):
    systems = set(Run.objects.values_list("label", "system"))
    campaign = create_campaign(researcher, "Pilot", runs=runs[:1])
    update_campaign(campaign, researcher, runs=runs)

    Run.objects.all().delete()

    assert set(links_of(campaign)) == set(links_of(copy_campaign(campaign, researcher))) == systems


@pytest.mark.parametrize("quick_sections", [60, 0], ids=["at once", "by a job"])
def test_gold_against_curated_keeps_the_editors_pictures(
    researcher, editor, book, monkeypatch, run_jobs, quick_sections
):
    monkeypatch.setattr(sections, "FEW_SECTIONS", quick_sections)
    entries = make_entries(2, licence="CC0 1.0")
    give_scores(book, entries)
    act(book, editor, "accept", entries[0], subsection="1.1/1")
    runs = [make_run(book, "gold").pk, curated_run(book).pk]

    with pytest.raises(InputError, match=r"Curated has 3 pictures and another system has 2\..* untick “Show equally"):
        create_campaign(researcher, "Pilot", runs=runs)
    assert not Campaign.objects.exists()
    campaign = create_campaign(researcher, "Pilot", runs=runs, equal_budgets=False)
    run_jobs()

    assert Counter(row[1] for row in shown(campaign)) == {"Gold": 2, "Curated": 3}
    assert entries[0].image_id in [row[4] for row in shown(campaign) if row[1] == "Curated"]


def test_only_runs_with_scores_are_trimmed(researcher, book):
    a, b, c = make_entries(3)
    gold = make_run(book, "gold").pk
    generous = make_run(book, "joint", [a, b], per_subsection=2).pk
    sparing = upload_run(book, "Sparing", [("1.1/1", a, None), ("1.2/1", a, None), ("1.2/2", b, None)]).pk
    half_scored = upload_run(book, "Half", [("1.1/1", a, 0.5), ("1.1/1", b, None), ("1.1/2", c, -1)]).pk

    campaign = create_campaign(researcher, "Pilot", runs=[gold, generous])
    assert [system["left_out"] for system in campaign.systems] == [0, 6]
    with pytest.raises(InputError, match="again with Gold’s counts"):
        create_campaign(researcher, "Pilot", runs=[gold, sparing])
    with pytest.raises(InputError, match="a score for every picture"):
        create_campaign(researcher, "Pilot", runs=[gold, half_scored])
    assert keys(create_campaign(researcher, "Pilot", runs=[gold, sparing], sections=["1.2"])) == ["cells:1.2"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"runs": []}, "Choose the runs"),
        ({"runs": [99999]}, "no run 99999"),
        ({"sections": ["cells:9.9"]}, "cells:9.9"),
        ({"section_sample": 4}, "3 sections can be used"),
        ({"raters_per_item": 0}, "from 1 to"),
        ({"books": ["cells"]}, "made from runs"),
        ({"questions": []}, "at least one question"),
        ({"practice": "text"}, "practice item"),
        ({"practice": ["text"], "questions": [{"key": "a", "text": "A?", "kind": "text"}]}, "practice item"),
        ({"completion_code": "SAME", "screen_out_code": "SAME"}, "must differ"),
        ({"primary_comparison": {"question": "image_type", "systems": ["Local", "Joint"]}}, "scored question"),
        ({"primary_comparison": {"question": "usefulness", "systems": ["Local", "Gold"]}}, "Local, Joint"),
    ],
)
def test_a_bad_design_is_refused_and_leaves_nothing(researcher, runs, values, message):
    with pytest.raises(InputError, match=message):
        create_campaign(researcher, "Pilot", **{"runs": runs} | values)
    assert not Campaign.objects.exists()


def test_a_refused_change_keeps_the_draft(researcher, runs):
    campaign = create_campaign(researcher, "Pilot", runs=runs, sections=["1.2"])

    with pytest.raises(InputError):
        update_campaign(campaign, researcher, name="Renamed", sections=["nowhere"])

    campaign.refresh_from_db()
    assert (campaign.name, campaign.items_ready, keys(campaign)) == ("Pilot", True, ["cells:1.2"])


def test_what_was_launched_outlives_its_runs_and_book_and_can_be_copied(researcher, runs):
    primary = {"question": "usefulness", "systems": ["Joint", "Local"]}
    campaign = create_campaign(researcher, "Pilot", runs=runs, primary_comparison=primary, consent="Agreed?")
    launch(campaign)
    before = shown(campaign), list(campaign.passages.values_list("subsections"))

    Run.objects.all().delete()
    make_book(sections=1, paragraphs=1)
    copy = copy_campaign(campaign, researcher)
    update_campaign(copy, researcher, guidelines="Be kind.")

    for each in (campaign, copy):
        assert (shown(each), list(each.passages.values_list("subsections"))) == before
    assert (copy.state, copy.systems, copy.consents.get().text) == ("draft", campaign.systems, "Agreed?")
    assert copy.token != campaign.token and copy.completion_code != campaign.completion_code


def test_a_large_draft_is_frozen_by_a_job_and_cannot_launch_before(researcher, runs, run_jobs, monkeypatch):
    monkeypatch.setattr(sections, "FEW_SECTIONS", 1)
    monkeypatch.setattr(item_storage, "ROWS_PER_TRANSACTION", 2)
    campaign = create_campaign(researcher, "Pilot", runs=runs)

    with pytest.raises(InputError, match="not ready"):
        launch(campaign)
    assert jobs.preparing_job(campaign).state == "queued"
    run_jobs()
    launch(campaign)
    copy = copy_campaign(campaign, researcher)
    Run.objects.all().delete()
    run_jobs()

    assert len(shown(campaign)) == 12
    assert shown(copy) == shown(campaign)


def test_a_slow_freeze_cannot_overwrite_a_later_edit(researcher, runs, monkeypatch):
    monkeypatch.setattr(sections, "FEW_SECTIONS", 1)
    campaign = create_campaign(researcher, "Pilot", runs=runs)
    as_the_job_read_it = Campaign.objects.get()
    planned = Rating().plan_items(as_the_job_read_it, Design(**as_the_job_read_it.design), SILENT)

    update_campaign(campaign, researcher, sections=["1.3"])

    with pytest.raises(InputError, match="changed meanwhile"):
        item_storage.store_items(as_the_job_read_it, planned, SILENT)
    assert keys(campaign) == ["cells:1.3"]


def test_a_refused_design_leaves_the_draft_as_it_was(researcher, runs):
    campaign = create_campaign(researcher, "Pilot", runs=runs)
    items = shown(campaign)

    with pytest.raises(InputError, match="not among the usable sections"):
        update_campaign(campaign, researcher, name="Renamed", sections=["9.9"], consent="Other words")

    stored = Campaign.objects.get()
    assert (stored.name, stored.design["sections"], stored.items_ready) == ("Pilot", [], True)
    assert stored.consents.count() == 1
    assert shown(stored) == items
