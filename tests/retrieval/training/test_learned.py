"""A fine-tuned encoder is never scored on what it was trained on."""

from importlib import import_module

import pytest
from django.apps import apps

from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from retrieval.books.queries import get_book
from retrieval.models.books import Figure
from retrieval.models.evaluations import Evaluation
from retrieval.models.training import Training
from retrieval.ranking.bank import load_bank
from retrieval.ranking.choosing import illustrated_sections
from retrieval.ranking.evaluation import evaluate, evaluate_book
from retrieval.training.deleting import delete_training
from retrieval.training.jobs import queue_training, train
from tests.factories.books import book_from_json, make_book

pytestmark = pytest.mark.usefixtures("db", "tiny_models")


@pytest.fixture
def training(researcher, run_jobs):
    """Trained on Nature, tested on Geography."""
    nature = make_book("nature", 2, paragraphs=1)
    geography = make_book("geography", 2, paragraphs=1)
    training = queue_training(researcher, "frozen", [nature], [geography], name="Tuned", epochs=1)
    run_jobs()
    training.refresh_from_db()
    return training


def anthology(*sources):
    """Another book, with new words. Each of its sections has the first figure of one of the books with these slugs."""
    sections = []
    for number, slug in enumerate(sources):
        figure = Figure.objects.filter(subsection__section__book__slug=slug).first()
        subsection = {"id": f"{number}/1", "title": slug, "paragraphs": ["Other words."], "images": [figure.entry.name]}
        sections.append({"id": str(number), "title": slug, "subsections": [subsection]})
    return book_from_json({"title": "Anthology", "sections": sections})


def ask_for_evaluation(api, slug, *encoders):
    return api.post(f"/api/books/{slug}/evaluations/", {"methods": ["concepts"], "encoders": encoders}, "json")


def test_a_training_book_is_refused_in_any_revision_or_import(training, api, researcher_client, settings):
    tuned = training.checkpoint.name
    assert "“Tuned” was trained on “Nature”" in ask_for_evaluation(api, "nature", settings.ENCODER, tuned).text
    assert ask_for_evaluation(api, anthology("nature").slug, tuned).status_code == 400
    assert make_book("nature", 3, paragraphs=2).revision == 2
    page = researcher_client.post("/books/nature/evaluations/", {"methods": "concepts", "encoders": tuned})

    assert "was trained on “Nature”" in page.context["form"].non_field_errors()[0]
    assert ask_for_evaluation(api, "nature", settings.ENCODER).status_code == 202
    assert ask_for_evaluation(api, "geography", tuned).status_code == 202


def test_the_job_refuses_it_too_even_as_the_default_encoder(training, settings):
    settings.ENCODER = training.checkpoint.name
    with pytest.raises(InputError, match="was trained on"):
        evaluate_book("nature", ["concepts"])


def test_sections_with_figures_that_it_learned_are_left_out_for_every_encoder(
    training, api, researcher_client, run_jobs, settings
):
    book = anthology("nature", "geography", "geography")

    ask_for_evaluation(api, book.slug, settings.ENCODER, training.checkpoint.name)
    run_jobs()

    evaluation = Evaluation.objects.get()
    assert (evaluation.sections, evaluation.trained_on, len(evaluation.rows)) == (2, 1, 2)
    assert "1 section is left out" in researcher_client.get(evaluation.get_absolute_url()).text


def test_what_its_base_learned_counts_too(training, researcher):
    physics = make_book("physics", 2, paragraphs=1)
    tested = training.test_books.all()
    copy = anthology("nature")
    base = training.checkpoint.name

    with pytest.raises(InputError, match="was trained on “Anthology”"):
        queue_training(researcher, "frozen", [physics], [copy], encoder=base)
    later = queue_training(researcher, "frozen", [physics], tested, encoder=base, epochs=1)
    retuned = train(SILENT, training_id=later.pk).encoder
    with pytest.raises(InputError, match="was trained on “Anthology”"):
        evaluate_book(copy.slug, ["concepts"], [retuned])


def test_a_checkpoint_whose_training_was_just_deleted_is_not_scored(training, researcher):
    delete_training(training, researcher)
    with pytest.raises(InputError, match="nothing says what it has learned from"):
        evaluate_book("nature", ["concepts"], [training.checkpoint.name])


def test_the_upgrade_records_what_the_job_would_have(training, researcher):
    Training.objects.update(pictures=[], created_by=None)

    migration = import_module("retrieval.migrations.0005_record_what_trainings_learned")
    migration.record_what_trainings_learned(apps, None)

    assert training.pictures
    assert Training.objects.values_list("pictures", "created_by").get() == (training.pictures, researcher.pk)


@pytest.mark.parametrize(("slug", "inflated"), [("nature", True), ("geography", False)])
def test_a_stored_evaluation_on_a_training_book_says_so(training, researcher_client, slug, inflated):
    book = get_book(slug)
    as_released = evaluate(book, illustrated_sections(book), load_bank(book), ["concepts"], [training.checkpoint])
    as_released.save()

    page = researcher_client.get(as_released.get_absolute_url())

    assert ("its scores here are too high" in page.text) == inflated
