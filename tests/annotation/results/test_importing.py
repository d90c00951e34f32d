import json
import shutil
from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command

from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.rating.records import erase, exclude
from annotation.results.importing import import_ratings
from enrich_site.accounts.people import ensure_owner
from enrich_site.errors import InputError
from tests.factories.rater import rating_campaign
from tests.factories.stats import released_page, rows_of, study_of, write_ratings

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    local = released_page("retrievals_local", relevance=["irrelevant", "undecided"])
    write_ratings(tmp_path / "ratings/user_annotation/s1.jsonl", released_page(), local, released_page())
    write_ratings(tmp_path / "ratings/author_annotation/a1.jsonl", local, released_page())
    return tmp_path / "ratings"


@pytest.mark.postgres
def test_a_folder_keeps_groups_order_times_and_repeats(folder):
    result = import_ratings(folder, "Pilot")
    assert (result.raters, result.pages, result.answers, result.repeated) == (2, 5, 21, 1)
    columns = ("task__participant__group", "system", "position", "repeated", "seconds")
    assert list(Page.objects.order_by("pk").values_list(*columns)) == [
        ("authors", "local", 1, False, 90),
        ("authors", "gold", 2, False, 90),
        ("educators", "gold", 1, False, 90),
        ("educators", "local", 2, False, 90),
        ("educators", "gold", 3, True, 90),
    ]
    assert set(Answer.objects.values_list("value", "score")) == {
        ("relevant", 3), ("irrelevant", 1), ("undecided", None), ("graph or plot", None), ("yes", 2)
    }  # fmt: skip


def test_importing_again_by_any_route_duplicates_nothing(folder, tmp_path):
    import_ratings(folder, "Pilot")
    alone = shutil.copy(folder / "user_annotation/s1.jsonl", tmp_path / "s1.jsonl")
    zipped = tmp_path / shutil.make_archive(str(tmp_path / "all"), "zip", tmp_path, "ratings")
    for path in folder, folder / "user_annotation", alone, zipped:
        assert import_ratings(path, " pilot ").pages == 0
    assert (Campaign.objects.count(), Page.objects.count(), Answer.objects.count()) == (1, 5, 21)


def test_a_file_that_grew_adds_its_new_pages_to_the_results(tmp_path):
    campaign = import_ratings(write_ratings(tmp_path / "s1.jsonl", released_page()), "Pilot").campaign
    assert rows_of(campaign) == []
    result = import_ratings(write_ratings(tmp_path / "s1.jsonl", released_page(), released_page("joint")), "Pilot")
    assert (result.pages, result.known, rows_of(campaign)[0]["worse"]) == (1, 1, "joint")
    assert list(campaign.participants.values_list("pages_done", "tasks_done", "seconds")) == [(2, 1, 180)]


def test_changed_answers_are_refused_and_namesakes_in_other_folders_are_kept_apart(tmp_path):
    write_ratings(tmp_path / "teachers/s1.jsonl", released_page())
    changed = write_ratings(tmp_path / "pupils/s1.jsonl", released_page(relevance=["irrelevant"]))
    assert [import_ratings(tmp_path, "Pilot").raters for _ in range(2)] == [2, 0]
    write_ratings(changed, released_page(relevance=["undecided"]))
    with pytest.raises(InputError, match=r"pupils/s1\.jsonl: its answers for gold"):
        import_ratings(tmp_path, "Pilot")


def test_an_erased_rater_does_not_come_back(folder):
    erase(import_ratings(folder, "Pilot").campaign.participants.get(pseudonym="s1"))
    assert import_ratings(folder, "Pilot").pages == 0


def test_times_in_seconds_are_not_taken_for_milliseconds(tmp_path):
    import_ratings(write_ratings(tmp_path / "s.jsonl", released_page(start_time=1.7e9, end_time=1.7e9 + 90)), "Pilot")
    assert Page.objects.values_list("started_at__year", "seconds").get() == (2023, 90)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_by_another_editor_reads_the_same(tmp_path, encoding):
    line = json.dumps(released_page("Gold", relevance=[" Somewhat  Relevant"]))
    (tmp_path / "S1.JSONL").write_bytes(f"\r\n{line}\r\n\r\n".encode(encoding))
    import_ratings(tmp_path, "Pilot")
    assert Answer.objects.filter(page__system="gold", value="somewhat relevant", score=2).count() == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"mode": "gold"', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "not a page"),
        ('{"mode": "gold"}', "has no 'subsection'"),
        (released_page(mode=7), "where a name should"),
        (released_page(mode="\ud800"), "where a name should"),
        (released_page(relevance=["maybe"]), "'maybe' is no answer to local_relevance"),
        (released_page(imgs=[[], []]), "belongs to no picture"),
        (released_page(imgs=[[]]), "for each of the 'texts'"),
        (released_page(start_time=1e300), "not a page"),
        (released_page(responses={"s_1_q_0": {"l_beauty": "yes"}}), "not one of the questions"),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "ignore").decode(),
)
def test_a_bad_line_is_named_and_nothing_is_stored(folder, line, cause):
    text = line if isinstance(line, str) else json.dumps(line)
    (folder / "z.jsonl").write_text(json.dumps(released_page()) + "\n" + text)
    with pytest.raises(CommandError, match=rf"z\.jsonl, line 2: .*{cause}"):
        call_command("import_ratings", folder, campaign="Pilot")
    assert not Campaign.objects.exists()


def test_a_live_campaign_takes_no_import(folder):
    with pytest.raises(InputError, match="collects its own ratings"):
        import_ratings(folder, rating_campaign().slug)


def test_the_owner_who_signs_in_later_finds_it_from_the_list_and_the_admin(folder, client, outsider_client):
    call_command("import_ratings", folder, campaign="Pilot")
    client.force_login(ensure_owner())
    for url in "/results/", "/admin/annotation/campaign/":
        assert 'href="/campaigns/pilot/results/"' in client.get(url).text
    assert client.get("/campaigns/pilot/results/").status_code == 200
    assert outsider_client.get("/campaigns/pilot/results/").status_code == 404


def test_page_and_api_import_for_their_own_researcher(folder, api, outsider_client, outsider, researcher, run_jobs):
    with (folder / "user_annotation/s1.jsonl").open("rb") as file:
        assert api.post("/api/ratings/", {"file": file, "campaign": "Pilot"}, format="multipart").status_code == 202
        file.seek(0)
        assert outsider_client.post("/results/import/", {"file": file, "campaign": "Pilot"}).status_code == 302
    assert [job.result["url"] for job in run_jobs()] == ["/campaigns/pilot/results/", "/campaigns/pilot-2/results/"]
    assert [user.campaigns.get().pages.count() for user in (researcher, outsider)] == [3, 3]


def test_a_rater_whose_file_came_alone_gets_the_group_of_its_folder_later(folder, tmp_path):
    campaign = import_ratings(shutil.copy(folder / "user_annotation/s1.jsonl", tmp_path / "s1.jsonl"), "Pilot").campaign
    assert study_of(campaign).options["group"] == {}
    assert import_ratings(folder / "user_annotation", "Pilot").pages == 0
    assert study_of(campaign, group="educators").size["pages"] == 3


def test_a_namesakes_file_that_comes_again_alone_is_known(tmp_path):
    write_ratings(tmp_path / "all/pupils/s1.jsonl", released_page())
    second = write_ratings(tmp_path / "all/teachers/s1.jsonl", released_page(relevance=["irrelevant"]))
    import_ratings(tmp_path / "all", "Pilot")
    assert import_ratings(second, "Pilot").pages == 0


def test_pooled_imports_count_a_page_once_with_its_group_and_never_if_excluded(folder, tmp_path):
    renamed = shutil.copy(folder / "user_annotation/s1.jsonl", tmp_path / "renamed.jsonl")
    alone = import_ratings(renamed, "Alone").campaign
    import_ratings(folder / "user_annotation", "Folder")
    assert (
        study_of(alone, pool="folder").size["pages"]
        == study_of(alone, pool="folder", group="educators").size["pages"]
        == 3
    )
    exclude(alone.participants.get())
    assert study_of(alone, pool="folder").size["pages"] == 0


@pytest.mark.parametrize(
    ("name", "times", "pages"),
    [("s1", {"end_time": 1.8e12}, 2), ("s1", {"end_time": None}, 1), ("s2", {"end_time": None}, 2)],
)
def test_equal_answers_alone_do_not_make_a_copy(tmp_path, name, times, pages):
    first = import_ratings(write_ratings(tmp_path / "s1.jsonl", released_page(end_time=None)), "First").campaign
    import_ratings(write_ratings(tmp_path / f"{name}.jsonl", released_page(**times)), "Second")
    assert study_of(first, pool="second").size["pages"] == pages


def test_a_file_in_a_legacy_encoding_needs_it_named(tmp_path, api, run_jobs):
    path = tmp_path / "s1.jsonl"
    path.write_bytes(json.dumps(released_page("Café"), ensure_ascii=False).encode("cp1252"))
    with pytest.raises(CommandError, match="encoding"):
        call_command("import_ratings", path, campaign="Command")
    call_command("import_ratings", path, campaign="Command", encoding="cp1252")
    with path.open("rb") as file:
        api.post("/api/ratings/", {"file": file, "campaign": "API", "encoding": "cp1252"}, format="multipart")
    run_jobs()
    assert list(Page.objects.values_list("system", flat=True)) == ["café", "café"]


def test_an_import_that_fails_halfway_leaves_no_campaign(folder, monkeypatch):
    writes = iter([Answer.objects.bulk_create, Mock(side_effect=OSError("The disk is full."))])
    monkeypatch.setattr(Answer.objects, "bulk_create", lambda answers: next(writes)(answers))
    with pytest.raises(OSError, match="full"):
        import_ratings(folder, "Pilot")
    assert not Campaign.objects.exists()
