import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from enrich_site.errors import InputError
from retrieval.encoders.arrays import top, unit
from retrieval.encoders.networks import ImageTextEncoder
from retrieval.encoders.runtime import Batcher
from retrieval.encoders.sentences import SentenceEncoder
from retrieval.encoders.windows import cut_windows
from tests.factories.bank import photo_pixels
from tests.factories.ranking import tiny_encoder, tiny_sentence_encoder

TEXTS = ["A cell wall.", "Mitochondria make energy for the cell."]


@pytest.mark.parametrize("family", ["siglip", "siglip2", "clip"])
def test_vectors_give_the_logits_of_the_models_own_forward_pass(tmp_path, family):
    name = tiny_encoder(tmp_path, family)
    pictures = [photo_pixels(seed) for seed in range(3)]
    model = AutoModel.from_pretrained(name)
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="right")
    tokens = tokenizer(TEXTS, padding="max_length", max_length=64, return_tensors="pt")
    pixels = AutoImageProcessor.from_pretrained(name)(images=pictures, return_tensors="pt")
    expected = model(input_ids=tokens["input_ids"], **pixels).logits_per_text - getattr(model, "logit_bias", 0)

    encoder = ImageTextEncoder(name, torch.float32)
    cosines = encoder.texts(TEXTS) @ encoder.images([encoder.prepare(picture) for picture in pictures]).T

    np.testing.assert_allclose(encoder.scale * cosines, expected.detach(), atol=1e-3)
    assert (encoder.window, encoder.dimensions) == (75 if family == "clip" else 63, 32)


@pytest.mark.parametrize("family", ["sbert", "mcse"])
def test_sentence_vectors_are_pooled_as_the_family_does_and_ignore_padding(tmp_path, family):
    name = tiny_sentence_encoder(tmp_path, family)
    tokens = AutoTokenizer.from_pretrained(name)(TEXTS[0], return_tensors="pt")
    states = AutoModel.from_pretrained(name)(**tokens).last_hidden_state[0].detach().numpy()

    vector = SentenceEncoder(name, torch.float32).texts(TEXTS)[0]

    np.testing.assert_allclose(vector, unit(states.mean(0) if family == "sbert" else states[0]), atol=1e-5)


def test_the_end_of_a_long_text_counts(tiny_checkpoints):
    long = "the cell wall is strong " * 30
    one, other, empty = ImageTextEncoder(tiny_checkpoints[0], torch.float32).texts(
        [long + "in oak", long + "by far", ""]
    )

    assert not np.allclose(one, other, atol=1e-6)
    assert np.linalg.norm([one, empty], axis=1) == pytest.approx(1)


def test_the_best_precision_agrees_with_float32(tiny_checkpoints):
    fast, exact = (ImageTextEncoder(tiny_checkpoints[0], dtype).texts(TEXTS) for dtype in (None, torch.float32))
    assert (fast * exact).sum(axis=1).min() > 0.999


def test_a_checkpoint_that_cannot_be_used_is_named(tmp_path):
    with pytest.raises(InputError, match="not a CLIP or SigLIP"):
        ImageTextEncoder(tiny_sentence_encoder(tmp_path / "bert"))
    name = tiny_encoder(tmp_path / "cut")
    (tmp_path / "cut/model.safetensors").write_bytes(b"half a download")
    with pytest.raises(InputError, match="could not be loaded"):
        ImageTextEncoder(name)


def test_batches_are_halved_until_they_fit():
    sizes = []

    def forward(batch):
        sizes.append(len(batch))
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return torch.tensor(batch)

    batches = Batcher(8)
    batches.size = 8
    assert batches(forward, list(range(9))).tolist() == list(range(9))
    assert sizes == [8, 4, 2, 2, 2, 2, 1]


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("wrong shape")])
def test_what_halving_cannot_mend_is_raised(error):
    def forward(batch):
        raise error

    with pytest.raises(type(error)):
        Batcher(4)(forward, [1, 2, 3, 4])


def count(texts):
    """A word costs one more token at the start of a text."""
    return [len(text.replace(" ", "")) + (not text.startswith(" ")) for text in texts]


@given(st.text("ab 细é\n", max_size=300), st.integers(27, 60), st.sampled_from([0, 1 / 3]))
def test_windows_fit_and_leave_nothing_out(text, limit, overlap):
    text = " ".join(text.split())
    spans = cut_windows(text, count, limit, overlap)

    assert all(count([text[start:end]])[0] <= limit for start, end in spans)
    assert {at for start, end in spans for at in range(start, end)} >= {at for at, c in enumerate(text) if c != " "}
    assert spans == sorted(set(spans))


def test_windows_overlap_by_a_third():
    text = " ".join("abcdefghijkl")
    spans = cut_windows(text, lambda texts: [len(text.split()) for text in texts], 6, 1 / 3)
    assert [text[start:end] for start, end in spans] == ["a b c d e f", "e f g h i j", "i j k l"]


@given(st.integers(1, 5000), st.integers(1, 40), st.integers(2, 9000))
def test_top_is_the_start_of_a_stable_sort(length, count, levels):
    scores = np.random.default_rng(length).integers(0, levels, length).astype(float)
    assert top(scores, count).tolist() == sorted(range(length), key=lambda at: -scores[at])[:count]
