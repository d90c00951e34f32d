import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from rest_framework.test import APIClient

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Cancelled, Progress
from retrieval.encoders.registry import encoder_choices, find_encoder
from retrieval.encoders.store import image_vectors, missing_keys
from retrieval.models.books import Figure
from retrieval.models.training import Training
from retrieval.models.vectors import Vector
from retrieval.training.jobs import queue_training, train
from retrieval.training.pairs import training_stages
from retrieval.training.recipes import RECIPES
from tests.factories.bank import make_entries
from tests.factories.books import book_from_json, make_book

pytestmark = pytest.mark.usefixtures("db", "tiny_models")


@pytest.fixture
def books():
    return make_book("nature", 1, subsections=6, paragraphs=1), make_book("geography", 1, subsections=4, paragraphs=1)


@pytest.fixture
def start(researcher, books):
    return lambda setting="frozen", **options: queue_training(researcher, setting, books[:1], books[1:], **options)


@pytest.mark.parametrize("setting", RECIPES)
def test_each_setting_lowers_the_loss_and_leaves_an_encoder_to_choose(start, run_jobs, setting):
    captioned = make_entries(6, caption="Photo number {}")[0].collection
    training = start(setting, name="Tuned", captioned=captioned, epochs=14, learning_rate=2e-3)
    run_jobs()
    training.refresh_from_db()
    losses = [loss for _, loss in training.curve][-14:]
    assert np.mean(losses[-3:]) < 0.8 * losses[0]
    assert (training.checkpoint.name, "Tuned") in encoder_choices()
    assert {(row["subsections"], row["pictures"]) for row in training.effect} == {(4, 4)}


def test_a_cancelled_training_goes_on_to_the_same_checkpoint(start):
    class CancelsAtStepThree(Progress):
        def changed(self):
            if (self.label, self.done) == ("Training", 3):
                raise Cancelled

    class CountsSteps(Progress):
        def changed(self):
            if self.label == "Training":
                self.steps = self.done

    whole, broken = (start("phrases", epochs=3, batch_size=4, learning_rate=1e-3) for _ in range(2))
    train(SILENT, training_id=whole.pk)
    with pytest.raises(Cancelled):
        train(CancelsAtStepThree(), training_id=broken.pk)
    train(resumed := CountsSteps(), training_id=broken.pk)
    whole, broken = (Training.objects.get(pk=training.pk) for training in (whole, broken))
    assert resumed.steps == len(whole.curve) - 3
    assert (broken.curve, broken.checkpoint) == (whole.curve, whole.checkpoint)
    assert not default_storage.exists(broken.state_path)


def test_the_frozen_setting_embeds_no_picture_again(start):
    others = [entry.image_id for entry in make_entries(3)]
    image_vectors(find_encoder(), others)
    name = train(SILENT, training_id=start().pk).encoder
    assert missing_keys(find_encoder(name), Vector.Kind.IMAGE, others) == []


def test_a_training_cancelled_after_its_last_step_owns_its_checkpoint_and_trains_no_more(start):
    class CancelsAtTheVectors(Progress):
        def changed(self):
            if self.label == "Carrying vectors over":
                raise Cancelled

    class NeverTrains(Progress):
        def changed(self):
            assert self.label != "Training" or not self.total

    others = [entry.image_id for entry in make_entries(3)]
    training = start(name="Tuned")
    image_vectors(find_encoder(), others)
    with pytest.raises(Cancelled):
        train(CancelsAtTheVectors(), training_id=training.pk)
    training.refresh_from_db()
    assert (training.checkpoint.name, "Tuned") in encoder_choices()
    assert train(NeverTrains(), training_id=training.pk).encoder == training.checkpoint.name
    assert missing_keys(training.checkpoint, Vector.Kind.IMAGE, others) == []


def test_a_picture_of_a_test_book_is_never_learned_from(researcher, books):
    borrowed = Figure.objects.filter(subsection__section__book=books[0]).first().entry
    subsection = {"id": "a", "title": "A", "paragraphs": ["Text."], "images": [borrowed.name]}
    tested = book_from_json({"title": "Borrower", "sections": [{"id": "1", "title": "S", "subsections": [subsection]}]})
    (pairs,) = training_stages(queue_training(researcher, "concepts", books[:1], [tested]))
    images = {pair.image for pair in pairs}
    assert len(images) == 5 and borrowed.image_id not in images


def test_a_book_that_the_encoder_has_learned_from_cannot_test_it(researcher, books, start):
    with pytest.raises(InputError, match="“Nature” cannot be a test book"):
        queue_training(researcher, "frozen", books, books[:1])
    tuned = train(SILENT, training_id=start().pk).encoder
    with pytest.raises(InputError, match="“Nature” cannot be a test book"):
        queue_training(researcher, "frozen", books[1:], books[:1], encoder=tuned)


def test_the_page_starts_shows_and_deletes_a_training(researcher_client, editor_client, books, run_jobs):
    chosen = {"setting": "pre-fine-tune", "training_books": "nature", "test_books": "geography"}
    assert "Choose a collection" in researcher_client.post("/training/new/", chosen).text
    url = researcher_client.post("/training/new/", chosen | {"setting": "frozen"}).url
    run_jobs()
    checkpoint = Training.objects.get().checkpoint.name
    assert f"ENRICH_ENCODER={checkpoint}" in researcher_client.get(url).text
    assert researcher_client.get(f"{url}loss.svg")["Content-Type"] == "image/svg+xml"
    assert "→" in researcher_client.get("/training/").text
    assert editor_client.get(url).status_code == 403
    researcher_client.post(f"{url}delete/")
    run_jobs()
    assert checkpoint not in dict(encoder_choices())
    assert not default_storage.exists(f"{checkpoint}/model.safetensors")


def test_the_api_runs_a_training(api, books, run_jobs):
    chosen = {"setting": "frozen", "training_books": ["nature"], "test_books": ["geography"], "epochs": 2}
    assert "learning_rate" in api.post("/api/trainings/", chosen | {"learning_rate": 5}).json()
    assert "no encoder “other/model”" in api.post("/api/trainings/", chosen | {"encoder": "other/model"}).text
    pk = api.post("/api/trainings/", chosen).json()["id"]
    run_jobs()
    done = api.get(f"/api/trainings/{pk}/").json()
    assert (done["job"]["state"], len(done["curve"]), done["effect"][0]["metric"]) == ("done", 2, "p_at_1")
    assert done["checkpoint"] in dict(encoder_choices())


def test_only_its_starter_or_the_owner_can_delete_or_cancel_a_training(start, outsider, outsider_client):
    training = start()
    url = training.get_absolute_url()
    their_api = APIClient()
    their_api.force_authenticate(outsider)

    assert f"{url}delete/" not in outsider_client.get(url).text
    assert outsider_client.post(f"{url}delete/").status_code == 403
    assert their_api.delete(f"/api/trainings/{training.pk}/").status_code == 403
    assert outsider_client.post(reverse("jobs:cancel", args=[training.job_id])).status_code == 404
    assert their_api.post(f"/api/jobs/{training.job_id}/cancel/").status_code == 404
    assert Training.objects.get().job.state == "queued"

    outsider.is_superuser = True
    assert their_api.delete(f"/api/trainings/{training.pk}/").status_code == 204
