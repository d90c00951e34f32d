import json

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer
from transformers import GPT2Config, GPT2Model

from enrich_site.errors import InputError
from retrieval.encoders.arrays import unit
from retrieval.encoders.folders import revision_by_dates
from retrieval.encoders.registry import find_sentence_encoder
from retrieval.encoders.sentences import SentenceEncoder
from retrieval.encoders.store import save_vectors, text_key, text_vectors
from retrieval.models.vectors import Encoder, Vector
from tests.factories.ranking import tiny_sentence_encoder, tiny_tokenizer

TEXTS = ["A cell wall.", "Mitochondria make energy for the cell."]


def bare_decoder(folder):
    tokenizer = tiny_tokenizer("[CLS] $A [SEP]")
    torch.manual_seed(0)
    GPT2Model(GPT2Config(vocab_size=len(tokenizer), n_embd=32, n_layer=1, n_head=2)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def checkpoint(parent, pooling="mean", dense=False, decoder=False, name="model", **prompts):
    """A checkpoint as sentence-transformers saves it."""
    bare = bare_decoder(parent / "bare") if decoder else tiny_sentence_encoder(parent / "bare", "mcse")
    layers = [Transformer(bare, max_seq_length=64), Pooling(32, pooling)]
    if dense:
        layers.append(Dense(32, 16))
    model = SentenceTransformer(modules=[*layers, Normalize()], device="cpu", **prompts)
    model.save(str(parent / name), create_model_card=False)
    return str(parent / name)


PROMPTED = {"prompts": {"same": "same meaning "}, "default_prompt_name": "same"}
READ_RIGHTLY = [{"pooling": "mean"}, {"pooling": "cls"}]
MISREAD = [
    {"pooling": "max"},
    {"pooling": "weightedmean"},
    {"pooling": ("cls", "mean")},
    {"pooling": "lasttoken", "decoder": True},
    {"dense": True},
    PROMPTED,
]


@pytest.mark.parametrize("options", READ_RIGHTLY + MISREAD, ids=str)
def test_vectors_are_those_of_sentence_transformers(tmp_path, options):
    name = checkpoint(tmp_path, **options)
    reference = SentenceTransformer(name, device="cpu")

    vectors = SentenceEncoder(name, torch.float32).texts(TEXTS)

    np.testing.assert_allclose(vectors, [reference.encode(text) for text in TEXTS], atol=1e-5)
    assert not np.allclose(vectors[0], vectors[1], atol=1e-4)


@pytest.mark.parametrize(
    ("folder", "prefix"),
    [("e5-small-v2", "query: "), ("multilingual-e5-base", "query: "), ("e5-large-instruct", ""), ("tune5", "")],
)
def test_e5_gets_its_prefix(tmp_path, folder, prefix):
    name = checkpoint(tmp_path, name=folder)
    expected = SentenceTransformer(name, device="cpu").encode([prefix + text for text in TEXTS])
    np.testing.assert_allclose(SentenceEncoder(name, torch.float32).texts(TEXTS), expected, atol=1e-5)


def test_a_prefix_pushes_no_word_out_of_the_window(tmp_path):
    encoder = SentenceEncoder(checkpoint(tmp_path, **PROMPTED), torch.float32)
    one, other = encoder.texts(["a " * 61 + "b", "a " * 61 + "c"])
    assert not np.allclose(one, other, atol=1e-6)


def test_a_decoder_that_names_no_pooling_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not say how its tokens are pooled"):
        SentenceEncoder(bare_decoder(tmp_path))


def test_a_checkpoint_without_its_vocabulary_is_refused(tmp_path):
    name = tiny_sentence_encoder(tmp_path)
    for file in tmp_path.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="tokenizer's files are missing"):
        SentenceEncoder(name)


def test_a_layer_that_is_the_checkpoints_own_code_is_refused(tmp_path):
    name = checkpoint(tmp_path)
    listing = tmp_path / "model/modules.json"
    layers = json.loads(listing.read_text())
    layers[1]["type"] = "custom.Pooling"
    listing.write_text(json.dumps(layers))
    with pytest.raises(InputError, match=r"could not be loaded.*custom\.Pooling"):
        SentenceEncoder(name)


def is_old_vector_used(folder):
    """Store a vector as the first release did, and see whether it is given back."""
    old = unit(np.ones((1, 32)))
    row = Encoder.objects.create(name=folder, kind=Encoder.Kind.SENTENCE, revision=revision_by_dates(folder))
    save_vectors(row, Vector.Kind.TEXT, [text_key("oak")], old)
    vectors = text_vectors(find_sentence_encoder(str(folder)), ["oak"])
    assert Vector.objects.filter(encoder=find_sentence_encoder(str(folder))).count() == Vector.objects.count() == 1
    return vectors.shape == old.shape and np.allclose(vectors, old, atol=1e-3)


@pytest.mark.parametrize("options", READ_RIGHTLY + MISREAD, ids=str)
def test_older_vectors_are_kept_only_if_they_were_right(db, tmp_path, options):
    checkpoint(tmp_path, **options)
    assert is_old_vector_used(tmp_path / "model") == (options in READ_RIGHTLY)


@pytest.mark.parametrize(
    ("folder", "family", "mode", "kept"),
    [
        ("plain", "mcse", None, True),
        ("plain", "sbert", "mean_tokens", True),
        ("plain", "sbert", "cls_token", True),
        ("plain", "sbert", "lasttoken", False),
        ("e5-small", "sbert", "mean_tokens", False),
    ],
)
def test_older_vectors_of_older_checkpoints(db, tmp_path, folder, family, mode, kept):
    tiny_sentence_encoder(tmp_path / folder, family)
    if mode:
        pooling = {"pooling_mode_mean_tokens": False} | {f"pooling_mode_{mode}": True}
        (tmp_path / folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    assert is_old_vector_used(tmp_path / folder) == kept
