"""The steps of a training: gather pairs, fit, keep the checkpoint, and measure its effect."""

import tempfile
import time
from pathlib import Path

import numpy as np
import PIL.Image
import torch
from django.core.files import File
from django.core.files.storage import default_storage

from enrich_site.batches import batches
from enrich_site.progress import Cancelled, Progress
from enrich_site.uploads import local_copy
from retrieval.encoders.registry import encoder_folder, save_checkpoint
from retrieval.encoders.store import image_vectors, save_image_vectors, text_vectors
from retrieval.encoders.vector_rows import KEYS_PER_QUERY
from retrieval.models.images import Image
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder, Vector
from retrieval.pixels.files import open_pixels
from retrieval.ranking.learned import pictures_learned
from retrieval.training.contrastive import Trainer, TrainingPair
from retrieval.training.effect import measure_effect
from retrieval.training.learners import LinearLearner, NetworkLearner
from retrieval.training.pairs import training_stages
from retrieval.training.recipes import RECIPES

SAVE_SECONDS = 300
CURVE_SECONDS = 2
CURVE_POINTS = 200


def fine_tune(training: Training, progress: Progress) -> Encoder:
    """Do what is left of a training, store its effect on the test books, and return its checkpoint."""
    checkpoint = training.checkpoint
    if checkpoint is None or default_storage.exists(training.state_path):
        checkpoint = _make_checkpoint(training, progress)
    default_storage.delete(training.state_path)
    effect = measure_effect(training, checkpoint, progress)
    Training.objects.filter(pk=training.pk).update(effect=effect)
    return checkpoint


def _make_checkpoint(training: Training, progress: Progress) -> Encoder:
    progress.start("Gathering pairs")
    stages = training_stages(training)
    learner = _make_learner(training, stages, progress)
    trainer = Trainer(learner, stages, training.epochs, training.batch_size, training.learning_rate)
    _fit(training, trainer, progress)

    progress.start("Saving the checkpoint")
    pictures = pictures_learned(training.base, [pair.image for pair in trainer.true_pairs])
    with tempfile.TemporaryDirectory() as folder:
        learner.save(Path(folder))
        checkpoint = save_checkpoint(Path(folder), training.name)
    # At once: a checkpoint without its training cannot be deleted, and nothing says which books it has seen.
    Training.objects.filter(pk=training.pk).update(checkpoint=checkpoint, pictures=pictures)

    if isinstance(learner, LinearLearner):
        _save_state(training, trainer)  # While this is there, a stopped job comes back for the remaining vectors.
        _carry_vectors_over(training.base, checkpoint, learner, progress)
    return checkpoint


def _make_learner(
    training: Training, stages: list[list[TrainingPair]], progress: Progress
) -> LinearLearner | NetworkLearner:
    base = training.base
    folder = encoder_folder(base)
    layers = RECIPES[training.setting].layers
    if layers != "linear":
        return NetworkLearner(folder, top_only=layers == "attention", pixels=_pixels_of)

    book_pairs = stages[-1]
    texts = sorted({pair.text for pair in book_pairs})
    hashes = sorted({pair.image for pair in book_pairs})
    vector_of_text = dict(zip(texts, text_vectors(base, texts, progress), strict=True))
    vector_of_image = dict(zip(hashes, image_vectors(base, hashes, progress), strict=True))
    return LinearLearner(folder, vector_of_text, vector_of_image)


def _pixels_of(sha256: str) -> PIL.Image.Image:
    return open_pixels(Image.objects.get(pk=sha256))


def _fit(training: Training, trainer: Trainer, progress: Progress) -> None:
    """Run the remaining steps. The curve is stored every few seconds, and the state every few minutes."""
    if default_storage.exists(training.state_path):
        with local_copy(training.state_path) as path:
            trainer.restore(torch.load(path, map_location="cpu", weights_only=True))
    state_saved_at = time.monotonic()
    curve_saved_at = time.monotonic()

    def after_step() -> None:
        nonlocal state_saved_at, curve_saved_at
        progress.advance()
        if time.monotonic() - curve_saved_at > CURVE_SECONDS:
            _save_curve(training, trainer.losses)
            curve_saved_at = time.monotonic()
        if time.monotonic() - state_saved_at > SAVE_SECONDS:
            _save_state(training, trainer)
            state_saved_at = time.monotonic()

    progress.start("Training", len(trainer.batches) - len(trainer.losses))
    try:
        trainer.run(after_step)
    except Cancelled:
        _save_state(training, trainer)
        raise
    finally:
        _save_curve(training, trainer.losses)


def _save_state(training: Training, trainer: Trainer) -> None:
    if not Training.objects.filter(pk=training.pk).exists():
        return  # It was deleted meanwhile, so nothing would ever remove the file.
    with tempfile.TemporaryFile() as file:
        torch.save(trainer.state(), file)
        default_storage.save(training.state_path, File(file))


def _save_curve(training: Training, losses: list[float]) -> None:
    """Store at most `CURVE_POINTS` points, each a step and the mean loss since the point before."""
    stride = len(losses) // CURVE_POINTS + 1
    curve = []
    for start in range(0, len(losses), stride):
        end = min(start + stride, len(losses))
        curve.append([end, float(np.mean(losses[start:end]))])
    Training.objects.filter(pk=training.pk).update(curve=curve)


def _carry_vectors_over(base: Encoder, checkpoint: Encoder, learner: LinearLearner, progress: Progress) -> None:
    """Map the base encoder's picture vectors to the checkpoint's, so that no picture is embedded again."""
    stored = Vector.objects.filter(encoder=base, kind=Vector.Kind.IMAGE).values_list("key", flat=True)
    chunks = list(batches(stored, KEYS_PER_QUERY))
    for hashes in progress.track(chunks, "Carrying vectors over"):
        vectors = learner.map_images(image_vectors(base, hashes))
        save_image_vectors(checkpoint, hashes, vectors)
