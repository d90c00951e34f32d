import csv
import io
import math
from collections import Counter

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from assignment.curation.suggest import suggest
from assignment.models.runs import Run
from assignment.models.systems import System
from assignment.runs.assign import Assigner, assign, shortfalls
from assignment.runs.jobs import queue_runs
from assignment.runs.plan import SYSTEMS, Plan
from enrich_site.jobs.queue import cancel
from enrich_site.progress import Cancelled, Progress
from retrieval.models.images import Collection, Entry
from tests.factories.bank import make_entries
from tests.factories.books import book_from_markdown, make_book
from tests.factories.campaigns import rows_of
from tests.factories.curation import cards_of
from tests.factories.runs import make_run

AUTOMATIC = ["local", "global", "joint", "enrich"]


@pytest.fixture
def book(db, tiny_models):
    make_entries(14, caption="Photo {}")
    return make_book()


def counts(run):
    return Counter(run.placements.values_list("subsection__key", flat=True))


def command(*arguments, name="assign"):
    output = io.StringIO()
    call_command(name, *arguments, stdout=output, stderr=io.StringIO())
    return list(csv.reader(io.StringIO(output.getvalue())))


def test_every_system_gets_golds_counts_by_default(book):
    gold, *others = assign(book, Plan(SYSTEMS))
    assert [counts(run) for run in others] == [counts(gold)] * 4
    assert assign(book, Plan(SYSTEMS)) == [gold, *others]


@pytest.mark.parametrize("scope", ["section", "book"])
def test_by_paragraph_every_paragraph_gets_its_picture(book, scope):
    for run in assign(book, Plan(AUTOMATIC, per_subsection=1, unit="paragraph", scope=scope)):
        assert sorted(Counter(run.placements.values_list("paragraph", flat=True)).values()) == [1] * 8
        assert "by paragraph" in run.label
        if run.system.method == "enrich" or (scope == "book" and run.system.method != "local"):
            assert len({one.image_id for one in run.placements.all()}) == 8


def test_shortlists_deepen_until_a_fixed_budget_is_filled(book, monkeypatch):
    monkeypatch.setattr("assignment.runs.assign.DEPTHS", (1, 30))
    [run] = assign(book, Plan(per_subsection=4, quick=True))
    assert (run.label, run.placements.count()) == ("Enrich, quick", 16)


def test_too_small_a_bank_is_reported(book):
    runs = assign(book, Plan(["enrich"], per_subsection=4, collections=["photos"]))
    assert shortfalls(runs) == ["Enrich left 2 of 16 places empty: there are too few different pictures."]


def test_the_papers_regression_is_a_budget(book):
    [run] = assign(make_book("bare", paragraphs=30, figures=0), Plan(["joint"], budget="regression"))
    assert run.parameters["budget"] == "regression" and 1 <= run.placements.count() <= 12


def test_a_cancelled_run_stores_nothing(book):
    class Cancelling(Progress):
        def changed(self):
            if self.label == "Placing pictures: Joint":
                raise Cancelled

    with pytest.raises(Cancelled):
        assign(book, Plan(["gold", "local", "joint"]), Cancelling())
    assert not Run.objects.exists()


def test_a_failed_job_stores_nothing(book, api, run_jobs):
    api.post("/api/books/cells/runs/", {"systems": ["gold", "joint"], "caption_set": "unwritten"}, "json")
    [job] = run_jobs(may_fail=True)
    assert "no caption set" in job.error
    assert not Run.objects.exists()


def test_a_job_that_is_cancelled_between_two_heartbeats_stores_nothing(book, researcher, run_jobs, monkeypatch):
    job = queue_runs(book, Plan(["gold", "joint"]), researcher)
    place = Assigner.run

    def cancel_then_place(assigner, method):
        cancel(job)
        return place(assigner, method)

    monkeypatch.setattr(Assigner, "run", cancel_then_place)

    assert [ended.state for ended in run_jobs()] == ["cancelled"]
    assert not Run.objects.exists() and not System.objects.exists()


def test_downloads_of_two_runs_join_on_the_hash_where_the_names_differ(book, editor_client):
    figures = list(book.collection.entries.order_by("name"))
    for figure in figures:
        Entry.objects.create(collection=Collection.objects.get(slug="photos"), image=figure.image, name=f"x{figure.pk}")
    runs = [make_run(book, "gold"), make_run(book, "local", Entry.objects.filter(name__startswith="x"))]

    gold, local = (rows_of(editor_client.get(reverse("runs:csv", args=[run.pk]))) for run in runs)

    assert not {row["image"] for row in gold} & {row["image"] for row in local}
    assert {row["sha256"] for row in gold} == {row["sha256"] for row in local} == {one.image_id for one in figures}


@pytest.mark.parametrize(("name", "order"), [("assign", "position"), ("rank", "rank")])
def test_the_commands_add_the_hash_only_when_asked(book, name, order):
    plain = command("cells", name=name)
    header, *rows = command("cells", "--sha256", name=name)

    assert plain[0] == ["subsection", order, "image", "score"]
    assert header == [*plain[0], "sha256"]
    assert [row[:4] for row in rows] == plain[1:]
    assert {(row[2], row[4]) for row in rows} <= set(Entry.objects.values_list("name", "image"))


def test_the_command_prints_the_run(book):
    gold = command("cells", "--system", "gold", "--section", "1.2")
    assert gold == [
        ["subsection", "position", "image", "score"],
        ["1.2/1", "1", "cells/2-1-1.jpg", ""],
        ["1.2/2", "1", "cells/2-2-1.jpg", ""],
    ]
    rows = command("cells", "--per-subsection", "2")[1:]
    assert [row[1] for row in rows] == ["1", "2"] * 4 and len({row[2] for row in rows}) == 8
    assert Run.objects.first().system.method == "enrich"


@pytest.mark.parametrize(
    "arguments",
    [
        *("--system best", "--per-subsection 0", "--tau 1", "--beta nan", "--section 7", "--collection x"),
        *("--budget fixed", "--about 0", "--about 5 --budget gold", "--about 5 --per-subsection 1"),
    ],
)
def test_the_command_refuses_bad_options(book, arguments):
    with pytest.raises(CommandError):
        command("cells", *arguments.split())
    assert not Run.objects.exists()


def test_the_page_starts_all_systems_and_shows_them_side_by_side(book, editor_client, run_jobs):
    form = {"systems": SYSTEMS, "sections": "1.2", "budget": "gold", "unit": "subsection", "scope": "section"}
    editor_client.post(reverse("runs:book", args=["cells"]), form | {"per_subsection": 3})
    [job] = run_jobs()
    page = editor_client.get(job.result["url"])
    assert page.context["section"].key == "1.2"
    assert [(one.run.system.method, len(one.placements)) for one in page.context["columns"]] == [
        (one, 2) for one in SYSTEMS
    ]
    assert editor_client.get(reverse("runs:list")).text.count("/books/cells/runs/") >= 5


def test_the_api_starts_reads_and_deletes_runs(book, api, run_jobs):
    assert api.post("/api/books/cells/runs/", {"encoder": "/some/folder"}).status_code == 400
    assert api.post("/api/books/cells/runs/", {"systems": ["joint"], "per_subsection": 1}).status_code == 202
    [pk] = run_jobs()[0].result["runs"]
    assert [run["label"] for run in api.get("/api/runs/?book=cells").json()["results"]] == ["Joint"]
    assert api.get(f"/api/runs/{pk}/placements/").json()["count"] == 4
    [column] = api.get("/api/books/cells/runs/compare/", {"section": "1.1"}).json()
    assert column["coverage"] == len({concept for one in column["placements"] for concept in one["concepts"]}) > 0
    assert api.delete(f"/api/runs/{pk}/").status_code == 204


def test_an_editor_cannot_delete_a_researchers_run(db, editor_client):
    run = make_run(make_book(), "local", make_entries(1))
    assert editor_client.post(reverse("runs:delete", args=[run.pk])).status_code == 403
    assert "1 repeated" in editor_client.get(reverse("runs:compare", args=["cells"])).text


def test_a_researcher_cannot_delete_anothers_run(db, api, researcher, researcher_client, editor):
    run = make_run(make_book(), "local", make_entries(1), user=editor)
    delete = reverse("runs:delete", args=[run.pk])

    assert delete not in researcher_client.get(run.get_absolute_url()).text
    assert researcher_client.post(delete).status_code == 403
    assert api.delete(f"/api/runs/{run.pk}/").status_code == 403
    researcher.is_superuser = True
    assert api.delete(f"/api/runs/{run.pk}/").status_code == 204


@pytest.mark.parametrize(
    "text",
    ["It is so.", "# A\n\n## B\n\n### C\n\n### D\n\nLava.\n\n## E\n\n![](e.jpg)\n\n## F\n\n### G\n\n…\n\n### H\n\n1 2"],
    ids=["no concepts", "no text"],
)
def test_a_sparse_book_and_a_bank_of_one_picture(db, tiny_models, text):
    book = book_from_markdown(text, "sparse")
    [entry] = make_entries(1)
    bank = {"collections": [entry.collection.slug]}
    for options in ({}, {"unit": "paragraph", "scope": "book", "quick": True}):
        for run in assign(book, Plan(["local", "global", "joint", "enrich"], per_subsection=1, **bank, **options)):
            assert {one.image_id for one in run.placements.all()} == {entry.image_id}
            assert all(math.isfinite(one.score) for one in run.placements.all())
    assert suggest(book, **bank) == sum(len(cards_of(book, at)) for at in range(book.sections.count()))
