"""Which runs are of one system, as the product makes them."""

import pytest
from django.urls import reverse

from assignment.models.systems import System
from assignment.runs.assign import assign
from assignment.runs.plan import Plan
from retrieval.encoders.registry import encoder_revision, find_encoder, save_checkpoint
from retrieval.models.books import Subsection
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.ranking import tiny_encoder
from tests.factories.runs import make_run


@pytest.fixture
def book(db, tiny_models):
    make_entries(6, caption="Photo {}")
    return make_book()


def run_of(book, method="joint", **options):
    [run] = assign(book, Plan([method], **options))
    return run


def test_other_sections_budgets_books_and_a_grown_bank_leave_it_one_system(book, settings):
    runs = [run_of(book, sections=["1.1"]), run_of(book, per_subsection=2)]
    runs.append(run_of(make_book("bare", figures=0)))
    runs.append(run_of(make_book("wars")))

    [system] = {run.system for run in runs}
    assert len({run.signature for run in runs}) == 4
    assert (system.encoder, system.encoder_revision) == (settings.ENCODER, encoder_revision(find_encoder()))


@pytest.mark.parametrize(
    ("method", "options", "same"),
    [
        ("joint", {"collections": ["photos"]}, False),
        ("joint", {"beta": 2}, False),
        ("joint", {"tau": 0.1}, False),
        ("joint", {"unit": "paragraph"}, False),
        ("joint", {"scope": "book"}, False),
        ("enrich", {"caption_set": ""}, False),
        ("enrich", {"quick": True}, False),
        ("joint", {"caption_set": "", "quick": True}, True),
        ("global", {"beta": 2}, True),
        ("local", {"beta": 2, "tau": 0.1, "scope": "book"}, True),
    ],
)
def test_a_setting_makes_another_system_only_if_the_method_reads_it(book, method, options, same):
    plain = run_of(book, method)
    changed = run_of(book, method, **options)

    assert (changed.system == plain.system) == same
    if same:
        assert list(changed.placements.values_list("image")) == list(plain.placements.values_list("image"))


def test_a_run_by_an_earlier_edition_of_our_method_is_of_another_system(book):
    system = run_of(book, "enrich").system
    fields = {name: getattr(system, name) for name in System.IDENTITY}
    earlier = System(**fields | {"parameters": {}}).stored()

    assert earlier != system
    assert "0.2 and before" in earlier.description
    assert "0.2 and before" not in system.description


def test_other_weights_in_the_same_folder_are_another_system(book, tmp_path):
    before = run_of(book, encoder=tiny_encoder(tmp_path, seed=1))
    after = run_of(book, encoder=tiny_encoder(tmp_path, seed=2))

    assert before.system.encoder == after.system.encoder
    assert before.system != after.system


def test_corrected_concepts_change_the_signature(book):
    before = run_of(book)
    Subsection.objects.filter(key="1.1/1").update(concepts=["something else"], concepts_corrected=True)
    after = run_of(book)

    assert after.signature != before.signature
    assert after.system == before.system


def test_a_fine_tuned_run_is_told_from_the_base_run_wherever_runs_are_listed(book, tmp_path, researcher_client, api):
    tiny_encoder(tmp_path, seed=1)
    base = run_of(book)
    tuned = run_of(book, encoder=save_checkpoint(tmp_path, "Tuned").name)

    pages = ["/runs/", "/books/cells/runs/", "/books/cells/runs/compare/", reverse("campaigns:new", args=["rating"])]
    for page in [*pages, tuned.get_absolute_url()]:
        assert "Joint, Tuned" in researcher_client.get(page).text
    listed = api.get("/api/runs/").json()["results"]
    assert [(run["system"], run["label"], run["identity"]["id"]) for run in listed] == [
        ("joint", "Joint, Tuned", tuned.system_id),
        ("joint", "Joint", base.system_id),
    ]


def test_side_by_side_tells_runs_of_one_label_apart(book, editor_client):
    runs = [run_of(book), run_of(book, collections=["photos"])]

    page = editor_client.get("/books/cells/runs/compare/", {"run": [run.pk for run in runs]})

    assert [column.heading for column in page.context["columns"]] == [f"Joint (run {run.pk})" for run in runs]
    assert "all collections" in page.text and "pictures from photos" in page.text


def test_the_factory_records_what_the_product_does(book):
    real = run_of(book, per_subsection=1, beta=2.0)
    made = make_run(book, "joint", make_entries(2), beta=2.0)

    assert made.label == real.label
    assert made.parameters | {"encoder_revision": ""} == real.parameters | {"encoder_revision": ""}
