import hashlib
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Cancelled, Progress
from retrieval.encoders import registry, store
from retrieval.encoders.arrays import unit
from retrieval.encoders.jobs import embed_images, embed_shard
from retrieval.encoders.registry import encoder_choices, find_encoder, load
from retrieval.encoders.store import image_vectors, save_image_vectors, text_vectors
from retrieval.models.vectors import Encoder, Vector
from retrieval.pixels.files import open_pixels
from tests.factories.bank import make_entries
from tests.factories.ranking import tiny_encoder

pytestmark = pytest.mark.usefixtures("db", "tiny_models")


def hashes_of(count):
    return [entry.image_id for entry in make_entries(count)]


@pytest.mark.postgres
def test_a_text_is_embedded_once_and_vectors_come_in_the_order_asked(monkeypatch):
    encoder = find_encoder()
    network = load(encoder)
    asked = []
    embed = network.texts
    expected = embed(["oak", "fern", "oak", "moss"])
    monkeypatch.setattr(network, "texts", lambda texts: asked.extend(texts) or embed(texts))
    monkeypatch.setattr(store, "KEYS_PER_QUERY", 2)

    text_vectors(encoder, ["fern", "oak", "fern"])
    vectors = text_vectors(encoder, ["oak", "fern", "oak", "moss"])

    assert sorted(asked) == ["fern", "moss", "oak"]
    np.testing.assert_allclose(vectors, expected, atol=0.01)


def test_each_picture_gets_its_own_vector():
    entries = make_entries(5)
    encoder = find_encoder()
    network = load(encoder)
    expected = network.images([network.prepare(open_pixels(entry.image)) for entry in entries])

    vectors = image_vectors(encoder, [entry.image_id for entry in entries])

    assert (vectors @ expected.T).argmax(axis=1).tolist() == list(range(5))
    assert (vectors * expected).sum(axis=1).min() > 0.99


def test_embedding_goes_on_where_it_was_cancelled():
    class StopAfterOneShard(Progress):
        def changed(self):
            if self.done:
                raise Cancelled

    hashes = hashes_of(40)
    with pytest.raises(Cancelled):
        embed_images(find_encoder(), hashes, StopAfterOneShard())

    assert [embed_images(find_encoder(), hashes, SILENT) for _ in range(2)] == [8, 0]


def test_ready_made_vectors_are_normalised_and_skipped_rows_passed_over():
    one, other = hashes_of(2)
    given = np.random.default_rng(0).normal(size=(3, 32)) * 1e6

    save_image_vectors(find_encoder(), [one, None, other], given)

    np.testing.assert_allclose(image_vectors(find_encoder(), [other, one]), unit(given[[2, 0]]), atol=1e-3)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.ones((2, 512)), "rows of 32"),
        (np.ones(32), "rows of 32"),
        (np.ones((2, 32), int), "decimal"),
        (np.ones((3, 32)), "3 vectors for 2 pictures"),
        (np.array([[1.0] * 32, [0] * 32]), "Vector 2"),
        (np.array([[1.0] * 31 + [np.nan], [1] * 32]), "Vector 1"),
    ],
)
def test_unusable_vectors_are_refused_whole(vectors, message):
    with pytest.raises(InputError, match=message):
        save_image_vectors(find_encoder(), ["a", "b"], vectors)
    assert not Vector.objects.exists()


def replace_weights(folder):
    """With the same sizes and dates, as a copy that keeps dates may leave them."""
    dates = {file: file.stat().st_mtime_ns for file in folder.iterdir()}
    tiny_encoder(folder, seed=1)
    for file, date in dates.items():
        os.utime(file, ns=(date, date))


def test_new_weights_in_the_same_folder_get_new_vectors(tmp_path):
    before = text_vectors(find_encoder(tiny_encoder(tmp_path)), ["oak"])
    replace_weights(tmp_path)

    assert (text_vectors(find_encoder(str(tmp_path)), ["oak"]) * before).sum() < 0.9


def test_work_that_began_with_other_weights_is_refused(tmp_path):
    encoder = find_encoder(tiny_encoder(tmp_path / "model"))
    hashes = [entry.image_id for entry in make_entries(1)]
    replace_weights(tmp_path / "model")

    with pytest.raises(InputError, match="not those that this work began with"):
        embed_shard(SILENT, encoder_id=encoder.pk, hashes=hashes)
    shutil.rmtree(tmp_path / "model")
    with pytest.raises(InputError, match="is not on this machine"):
        embed_shard(SILENT, encoder_id=encoder.pk, hashes=hashes)
    assert not Vector.objects.exists()


def test_a_folders_vectors_outlast_an_upgrade_and_new_dates(tmp_path):
    name = tiny_encoder(tmp_path)
    files = sorted((file.name, file.stat().st_size, int(file.stat().st_mtime)) for file in tmp_path.iterdir())
    released = hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    old = Encoder.objects.create(name=name, kind=Encoder.Kind.IMAGE_TEXT, revision=released)

    assert find_encoder(name) == old
    os.utime(tmp_path / "model.safetensors", (0, 0))
    assert find_encoder(name) == old


def test_a_saved_checkpoint_can_be_chosen_used_and_deleted(settings):
    saved = registry.save_checkpoint(Path(settings.ENCODER), "Tuned")

    assert (saved.name, "Tuned") in encoder_choices()
    assert registry.save_checkpoint(Path(settings.ENCODER), "Tuned") == saved
    np.testing.assert_array_equal(
        text_vectors(find_encoder(saved.name), ["oak"]), text_vectors(find_encoder(), ["oak"])
    )

    registry.delete_checkpoint(saved)
    assert len(encoder_choices()) == Vector.objects.count() == 1
    assert not default_storage.exists(f"{saved.name}/model.safetensors")
