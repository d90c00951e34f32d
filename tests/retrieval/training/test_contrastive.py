from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.special import logsumexp

from retrieval.encoders.arrays import unit
from retrieval.encoders.networks import ImageTextEncoder
from retrieval.training.contrastive import Trainer, TrainingPair, contrastive_loss, schedule
from retrieval.training.learners import LinearLearner, NetworkLearner
from tests.factories.bank import photo_pixels
from tests.factories.ranking import tiny_encoder

TEXTS = ["cell wall", "volcano", "river delta", "magnet"]


def test_the_loss_is_cross_entropy_over_each_pair_and_its_negatives():
    rng = np.random.default_rng(0)
    texts = rng.normal(size=(6, 4))
    images = rng.normal(size=(6, 4))
    negatives = rng.random((6, 6)) < 0.6
    logits = 10 * unit(texts) @ unit(images).T
    rivals = negatives | np.eye(6, dtype=bool)
    expected = np.mean(
        [[logsumexp(logits[n][rivals[n]]), logsumexp(logits[:, n][rivals[:, n]])] - logits[n, n] for n in range(6)]
    )
    assert contrastive_loss(*map(torch.tensor, (texts, images, negatives)), 10).item() == pytest.approx(expected, 1e-5)


def test_pairs_of_one_subsection_are_not_each_others_negatives():
    subsection = [TrainingPair(text, image) for text in ("cell", "wall") for image in "ab"]
    other = TrainingPair("volcano", "c")
    trainer = Trainer(SimpleNamespace(weights=[torch.zeros(1, requires_grad=True)]), [[*subsection, other]], 1, 4, 1)
    assert trainer.negatives([subsection[0], subsection[3], other]).tolist() == [
        [False, False, True],
        [False, False, True],
        [True, True, False],
    ]


def test_each_epoch_has_every_pair_once_and_captions_come_first():
    captions, book = ([TrainingPair(f"{stage} {n}", str(n)) for n in range(9)] for stage in ("caption", "concept"))
    batches = schedule([captions, book], epochs=2, batch_size=4)
    flat = [pair for batch in batches for pair in batch]
    assert [sorted(flat[start : start + 9]) for start in range(0, 36, 9)] == [captions, captions, book, book]
    assert {len(batch) for batch in batches} == {3}


@pytest.mark.parametrize("family", ["clip", "siglip", "siglip2"])
def test_a_checkpoint_learned_from_stored_vectors_gives_the_learned_vectors(tmp_path, family):
    def vectors(folder):
        network = ImageTextEncoder(str(folder), torch.float32)
        return network.texts(TEXTS), network.images([network.prepare(photo_pixels(n)) for n in range(4)])

    base = tiny_encoder(tmp_path / "base", family)
    texts, images = vectors(base)
    pairs = [TrainingPair(text, text) for text in TEXTS]
    learner = LinearLearner(base, dict(zip(TEXTS, texts, strict=True)), dict(zip(TEXTS, images, strict=True)))
    Trainer(learner, [pairs], 10, 4, 0.01).run(lambda: None)
    learner.save(tmp_path / "tuned")
    tuned_texts, tuned_images = vectors(tmp_path / "tuned")
    assert np.abs(tuned_texts - texts).max() > 0.01
    assert tuned_texts == pytest.approx(unit(learner.features(pairs)[0].detach().numpy()), abs=1e-4)
    assert tuned_images == pytest.approx(unit(learner.map_images(images)), abs=1e-4)


def test_the_frozen_attention_setting_trains_only_the_top(tmp_path):
    learner = NetworkLearner(tiny_encoder(tmp_path, "clip"), True, photo_pixels)
    trained = {name for name, weight in learner.network.model.named_parameters() if weight.requires_grad}
    assert {name.rsplit(".", 2)[0] for name in trained} == {
        "text_model.encoder.layers.1.self_attn",
        "vision_model.encoder.layers.1.self_attn",
        "text_projection",
        "visual_projection",
    }
