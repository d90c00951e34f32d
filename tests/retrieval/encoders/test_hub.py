import time

import numpy as np
import pytest
from huggingface_hub import constants, hf_api, hf_hub_download

from enrich_site.errors import InputError
from retrieval.alignment.aligners.vilt import Vilt
from retrieval.captions.clipcap import ClipCap
from retrieval.captions.hub import HubCaptioner
from retrieval.encoders import registry
from retrieval.encoders.checkpoints import vector_length
from retrieval.encoders.hub import needed_files, pin
from retrieval.encoders.registry import encoder_choices, encoder_revision, find_encoder, find_sentence_encoder, load
from retrieval.encoders.store import text_vectors
from retrieval.models.vectors import HubModel
from tests.factories.hub import Hub
from tests.factories.ranking import tiny_encoder

NAME = "lab/model"
pytestmark = pytest.mark.django_db


@pytest.fixture
def new_machine(monkeypatch, tmp_path_factory):
    """Begins again with an empty cache and no model in memory."""

    def begin():
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub-cache")))
        registry._network.cache_clear()

    yield begin
    registry._network.cache_clear()


@pytest.fixture
def hub(monkeypatch, new_machine, tiny_checkpoints):
    hub = Hub()
    hub.publish(tiny_checkpoints[0])
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
    monkeypatch.setenv("HF_TOKEN", "")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # The client waits between its tries.
    new_machine()
    yield hub
    hub.stop()


def oak(name):
    return load(find_encoder(name)).texts(["oak"])[0]


def cache_as_the_first_release_did(hub, name):
    """It followed the main branch, and fetched no list of files or of layers."""
    for file in hub.commits[hub.main].keys() - {"modules.json"}:
        hf_hub_download(name, file)


def test_an_update_on_the_hub_reaches_no_worker_until_it_is_named(hub, new_machine, tmp_path):
    first = hub.main
    before = oak(NAME)
    second = hub.publish(tiny_encoder(tmp_path, seed=1))
    new_machine()

    assert oak(NAME) == pytest.approx(before)
    assert oak(f"{NAME}@main") == pytest.approx(oak(tmp_path))
    assert oak(f"{NAME}@main") @ before < 0.9
    assert encoder_revision(find_encoder(NAME)) == first
    assert encoder_revision(find_encoder(f"{NAME}@main")) == second
    assert encoder_revision(find_encoder(f"{NAME}@{first}")) == first


@pytest.mark.parametrize("build", [HubCaptioner, Vilt, lambda name: ClipCap(name, name)])
def test_every_other_kind_of_model_asks_only_for_the_pinned_commit(hub, tmp_path, build):
    (tmp_path / "config.json").write_text("{}")
    first = hub.publish(tmp_path)
    pin(NAME)
    hub.publish(tiny_encoder(tmp_path))
    hub.requests.clear()

    with pytest.raises(InputError, match="lab/model could not be loaded"):
        build(NAME)

    assert {first in request for request in hub.requests} == {True}


def test_older_vectors_pin_the_copy_that_made_them(hub, tmp_path, tiny_checkpoints):
    first = hub.main
    cache_as_the_first_release_did(hub, NAME)
    hub.publish(tiny_encoder(tmp_path, seed=1))

    assert oak(NAME) == pytest.approx(oak(tiny_checkpoints[0]))
    assert encoder_revision(find_encoder(NAME)) == first


def test_a_cached_model_loads_without_a_request(hub):
    before = oak(NAME)
    registry._network.cache_clear()
    hub.down = True
    hub.requests.clear()

    assert oak(NAME) == pytest.approx(before)
    assert hub.requests == []


def test_the_first_releases_cache_works_with_no_connection(hub, tiny_checkpoints):
    cache_as_the_first_release_did(hub, NAME)
    hub.down = True
    hub.requests.clear()

    assert oak(NAME) == pytest.approx(oak(tiny_checkpoints[0]))
    assert len(hub.requests) == 1


def test_a_sentence_encoder_is_not_read_without_knowing_its_layers(hub, tiny_checkpoints):
    default = "sentence-transformers/all-MiniLM-L6-v2"
    hub.publish(tiny_checkpoints[1])
    cache_as_the_first_release_did(hub, NAME)
    cache_as_the_first_release_did(hub, default)
    hub.down = True

    with pytest.raises(InputError, match="could not be downloaded"):
        text_vectors(find_sentence_encoder(NAME), ["oak"])
    np.testing.assert_array_equal(
        text_vectors(find_sentence_encoder(default), ["oak"]),
        text_vectors(find_sentence_encoder(tiny_checkpoints[1]), ["oak"]),
    )


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json"])
def test_a_dropped_download_is_named_and_can_be_tried_again(hub, tiny_checkpoints, file):
    hub.dropped = file
    with pytest.raises(InputError, match=r"lab/model could not be downloaded\. .* then try again"):
        oak(NAME)
    hub.down = True
    with pytest.raises(InputError, match="lab/model could not be downloaded"):
        oak(NAME)

    hub.down = False
    hub.dropped = ""
    assert oak(NAME) == pytest.approx(oak(tiny_checkpoints[0]))


@pytest.mark.parametrize("name", ["no/such", "no/such/folder", "lab/model@v9", "lab/model@" + "0" * 40])
def test_a_wrong_name_is_refused_and_not_pinned(hub, name):
    with pytest.raises(InputError, match=f"{name} could not be downloaded"):
        oak(name)
    assert not HubModel.objects.exists()


def test_pages_ask_the_hub_nothing_and_ready_made_vectors_need_no_weights(hub, settings):
    settings.ENCODER = NAME
    assert encoder_choices() == [(NAME, NAME)]
    assert hub.requests == []

    assert vector_length(NAME) == 32
    assert not [request for request in hub.requests if "safetensors" in request]


def test_one_copy_of_the_weights_is_downloaded():
    needed = ["config.json", "vocab.txt", "model.safetensors", "1_Pooling/config.json", "2_Dense/pytorch_model.bin"]
    others = ["pytorch_model.bin", "tf_model.h5", "open_clip_model.safetensors", "onnx/config.json", "model.py"]
    assert needed_files(needed + others) == needed
