import io

import pytest
import torch
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from safetensors.torch import load
from torch import nn
from transformers import AutoModelForCausalLM

from enrich_site.errors import InputError
from enrich_site.progress import Cancelled, Progress
from retrieval.captions import fitting
from retrieval.captions.checkpoints import load_clipcap
from retrieval.captions.clipcap import ClipCap, read_checkpoint
from retrieval.captions.jobs import queue_training, train_clipcap
from retrieval.captions.mappers import mapper_from
from retrieval.encoders.checkpoints import vector_length
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Caption
from retrieval.pixels.files import read_file
from tests.factories.bank import make_entries
from tests.factories.ranking import tiny_encoder

pytestmark = pytest.mark.filterwarnings("ignore:Passing `no_repeat_ngram_size`")
WIDTH = 16


def published_mapper(form, features):
    """Random weights under the names and in the shapes of the published checkpoints."""
    if form == "mlp":
        shapes = {"model.0": (5 * WIDTH, features), "model.2": (10 * WIDTH, 5 * WIDTH)}
        plain = {}
    else:
        square = (WIDTH, WIDTH)
        layer = "transformer.layers.0."
        shapes = {"norm1": (WIDTH,), "norm2": (WIDTH,), "attn.project": square}
        shapes |= {"mlp.fc1": (2 * WIDTH, WIDTH), "mlp.fc2": (WIDTH, 2 * WIDTH)}
        shapes = {layer + name: shape for name, shape in shapes.items()} | {"linear": (3 * WIDTH, features)}
        plain = {layer + "attn.to_queries.weight": square, layer + "attn.to_keys_values.weight": (2 * WIDTH, WIDTH)}
        plain["prefix_const"] = (4, WIDTH)
    for name, shape in shapes.items():
        plain |= {name + ".weight": shape, name + ".bias": shape[:1]}
    torch.manual_seed(0)
    return {name: torch.randn(shape) / 3 for name, shape in plain.items()}


@pytest.fixture
def publish(api, run_jobs, tiny_models, tiny_gpt, settings):
    def publish(form="mlp", features=None):
        mapper = published_mapper(form, features or vector_length(settings.ENCODER))
        gpt = AutoModelForCausalLM.from_pretrained(tiny_gpt).state_dict()
        gpt |= {"transformer.h.0.attn.bias": torch.ones(1, 1, 4, 4), "transformer.ln_f.bias": torch.full([WIDTH], 0.25)}
        state = {f"clip_project.{k}": v for k, v in mapper.items()} | {f"gpt.{k}": v for k, v in gpt.items()}
        torch.save(state, file := io.BytesIO(), _use_new_zipfile_serialization=form == "mlp")
        given = {"name": "base", "encoder": settings.ENCODER, "language_model": tiny_gpt}
        api.post("/api/clipcap/import/", {"file": SimpleUploadedFile("coco.pt", file.getvalue()), **given}, "multipart")
        return run_jobs(may_fail=True)[0]

    return publish


@pytest.fixture
def described(db, monkeypatch):
    monkeypatch.setattr(fitting, "NEW_MAPPER_RATE", 0.01)
    monkeypatch.setattr(fitting, "TUNING_RATE", 0.002)
    return make_entries(1, caption="A red cell. More words.") + make_entries(1, first_seed=1, alt="A green tree")


def test_the_transformer_mapper_agrees_with_torchs_own_layer():
    weights = published_mapper("transformer", 6)
    vectors = torch.randn(2, 6)
    layer = {name.removeprefix("transformer.layers.0."): value for name, value in weights.items()}
    reference = nn.TransformerEncoderLayer(WIDTH, 8, 2 * WIDTH, dropout=0, batch_first=True, norm_first=True)
    names = {"self_attn.out_proj": "attn.project", "linear1": "mlp.fc1", "linear2": "mlp.fc2"}
    names |= {"norm1": "norm1", "norm2": "norm2"}
    state = {f"{to}.{kind}": layer[f"{name}.{kind}"] for to, name in names.items() for kind in ("weight", "bias")}
    state["self_attn.in_proj_weight"] = torch.cat(
        [layer["attn.to_queries.weight"], layer["attn.to_keys_values.weight"]]
    )
    reference.load_state_dict(state | {"self_attn.in_proj_bias": torch.zeros(3 * WIDTH)})
    projected = (vectors @ weights["linear.weight"].T + weights["linear.bias"]).view(2, 3, WIDTH)
    expected = reference(torch.cat([projected, weights["prefix_const"].expand(2, -1, -1)], dim=1))[:, 3:]
    torch.testing.assert_close(mapper_from(weights, WIDTH)(vectors), expected)


def test_the_loss_agrees_with_gpt2s_own(tiny_checkpoints, tiny_gpt):
    model = ClipCap(tiny_checkpoints[0], tiny_gpt, tune=["mapper", "gpt"])
    model.dtype = torch.float32
    vectors = torch.randn(2, model.mapper.features)
    tokens = torch.tensor([[2, 3, 5, 1], [6, 1, -100, -100]])
    inputs = torch.cat([model.mapper(vectors), model.gpt.transformer.wte(tokens.clamp(min=0))], dim=1)
    expected = model.gpt(inputs_embeds=inputs, labels=nn.functional.pad(tokens, (10, 0), value=-100)).loss
    torch.testing.assert_close(model.loss(vectors, ["A red cell", "tree."]), expected)


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"clip_project.model.0.weight": Touch()}, tmp_path / "code.pt")
    torch.save([1, 2], tmp_path / "list.pt")
    for name in "text.pt", "text.safetensors":
        (tmp_path / name).write_text("A download page")
    for path in list(tmp_path.iterdir()):
        with pytest.raises(InputError, match=path.name):
            read_checkpoint(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("form", "normalised"), [("mlp", False), ("transformer", True)])
def test_a_published_checkpoint_is_loaded_whole_and_writes_a_set(publish, api, run_jobs, form, normalised):
    make_entries(2)
    assert not publish(form).error
    row = ClipCapModel.objects.get()
    assert (row.normalised, load_clipcap(row).gpt.transformer.ln_f.bias[0]) == (normalised, 0.25)
    api.post("/api/captions/write/", {"captioner": "clipcap:base"})
    run_jobs()
    assert Caption.objects.filter(set_name="base", generated=True).count() == 2
    api.delete(f"/api/clipcap/{row.pk}/")
    assert not default_storage.exists(row.weights)


def test_a_clipcap_is_not_run_on_an_encoder_whose_weights_changed(publish, settings, tmp_path):
    settings.ENCODER = tiny_encoder(tmp_path)
    publish()
    tiny_encoder(tmp_path, seed=1)
    with pytest.raises(InputError, match="have changed since base was built on them"):
        load_clipcap(ClipCapModel.objects.get())


def test_a_checkpoint_for_another_encoder_is_refused(publish):
    assert "takes image vectors of 640 numbers" in publish(features=640).error
    assert not ClipCapModel.objects.exists()


@pytest.mark.parametrize("tune", [["encoder"], ["mapper", "gpt"]])
def test_tuning_changes_the_chosen_parts_and_no_others(publish, described, researcher_client, run_jobs, tune):
    publish()
    base = ClipCapModel.objects.get()
    form = {"name": "tuned", "start": base.pk, "form": "mlp", "tune": tune, "caption_set": "original", "epochs": 4}
    researcher_client.post(reverse("captions:train"), form)
    run_jobs()
    tuned = ClipCapModel.objects.get(name="tuned")
    assert tuned.ready and tuned.losses[-1] < tuned.losses[0]
    before = load_clipcap(base)
    after = load_clipcap(tuned)
    for part in "mapper", "encoder", "gpt":
        same = all(map(torch.equal, before.part(part).parameters(), after.part(part).parameters()))
        assert same == (part not in tune)


def test_a_new_model_learns_to_tell_pictures_apart(described, api, run_jobs, tiny_models, tiny_gpt, monkeypatch):
    monkeypatch.setattr(fitting, "TUNING_RATE", 0.01)
    api.post(
        "/api/clipcap/train/", {"name": "new", "language_model": tiny_gpt, "tune": ["mapper", "gpt"], "epochs": 40}
    )
    run_jobs()
    api.post("/api/captions/write/", {"captioner": "clipcap:new"})
    run_jobs()
    assert [entry.image.captions.get().text for entry in described] == ["A red cell.", "A green tree."]


@pytest.mark.parametrize("form", ["mlp", "transformer"])
def test_interrupted_training_ends_with_the_same_weights(described, researcher, tiny_models, tiny_gpt, form):
    class Stopping(Progress):
        def changed(self):
            if self.label == "Training" and self.done > len(described):
                raise Cancelled

    whole, parted = (queue_training(researcher, name, form=form, language_model=tiny_gpt, epochs=3) for name in "ab")
    train_clipcap(Progress(), **whole.arguments)
    with pytest.raises(Cancelled):
        train_clipcap(Stopping(), **parted.arguments)
    assert len(ClipCapModel.objects.get(name="b").losses) == 1
    train_clipcap(Progress(), **parted.arguments)
    torch.testing.assert_close(*(load(read_file(row.weights)) for row in ClipCapModel.objects.all()), rtol=0, atol=0)
    assert len(default_storage.listdir("clipcap")[1]) == 2


def test_training_without_captions_is_refused_at_once(api):
    make_entries(2)
    assert "too few" in api.post("/api/clipcap/train/", {"name": "new"}).json()["detail"]
    assert not ClipCapModel.objects.exists()
