"""The fine-tuning job. Run again after a crash or a cancellation, it goes on from its last saved step."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from django.core.files import File
from django.core.files.storage import default_storage

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import Cancelled, Progress
from enrich_site.uploads import local_copy
from retrieval.bank.files import open_pixels
from retrieval.encoders import store
from retrieval.encoders.registry import encoder_folder, save_checkpoint
from retrieval.models.images import Image
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder, Vector
from retrieval.ranking.bank import NO_CAPTIONS, load_bank
from retrieval.ranking.evaluation import measure
from retrieval.ranking.metrics import estimate
from retrieval.training.contrastive import Pair, Trainer
from retrieval.training.learned import pictures_learned, unseen_sections
from retrieval.training.learners import LinearLearner, NetworkLearner
from retrieval.training.pairs import training_stages
from retrieval.training.recipes import RECIPES

SAVE_SECONDS = 300
CURVE_SECONDS = 2
CURVE_POINTS = 200


def train(progress: Progress, training_id: int) -> dict[str, Any]:
    training = Training.objects.filter(pk=training_id).first()
    if training is None or not training.test_books.exists():
        raise InputError("The training, or the books to test it on, were deleted.")
    if training.checkpoint is None or default_storage.exists(training.state_path):
        training.checkpoint = _make_checkpoint(training, progress)
    default_storage.delete(training.state_path)
    Training.objects.filter(pk=training_id).update(effect=_effect(training, progress))
    return {"url": training.get_absolute_url(), "encoder": training.checkpoint.name}


def _make_checkpoint(training: Training, progress: Progress) -> Encoder:
    progress.start("Gathering pairs")
    stages = training_stages(training)
    learner = make_learner(training, stages, progress)
    trainer = Trainer(learner, stages, training.epochs, training.batch_size, training.learning_rate)
    _fit(training, trainer, progress)
    progress.start("Saving the checkpoint")
    pictures = pictures_learned(training.base, (pair.image for pairs in stages for pair in pairs))
    with tempfile.TemporaryDirectory() as folder:
        learner.save(Path(folder))
        checkpoint = save_checkpoint(Path(folder), training.name)
    # At once: a checkpoint without its training cannot be deleted, and nothing says which books it has seen.
    Training.objects.filter(pk=training.pk).update(checkpoint=checkpoint, pictures=pictures)
    if isinstance(learner, LinearLearner):
        _save_state(training, trainer)  # While this is there, a stopped job comes back for the remaining vectors.
        stored = Vector.objects.filter(encoder=training.base, kind=Vector.Kind.IMAGE).values_list("key", flat=True)
        for hashes in progress.track([*batches(stored, store.KEYS_PER_QUERY)], "Carrying vectors over"):
            store.save_image_vectors(checkpoint, hashes, learner.map_images(store.image_vectors(training.base, hashes)))
    return checkpoint


def make_learner(training: Training, stages: list[list[Pair]], progress: Progress) -> LinearLearner | NetworkLearner:
    base, layers = training.base, RECIPES[training.setting].layers
    if layers != "linear":
        return NetworkLearner(
            encoder_folder(base), layers == "attention", lambda key: open_pixels(Image.objects.get(pk=key))
        )
    texts, images = (sorted(set(column)) for column in zip(*stages[-1], strict=True))
    return LinearLearner(
        encoder_folder(base),
        dict(zip(texts, store.text_vectors(base, texts, progress), strict=True)),
        dict(zip(images, store.image_vectors(base, images, progress), strict=True)),
    )


def _fit(training: Training, trainer: Trainer, progress: Progress) -> None:
    if default_storage.exists(training.state_path):
        with local_copy(training.state_path) as path:
            trainer.restore(torch.load(path, map_location="cpu", weights_only=True))
    saved = drawn = time.monotonic()

    def after_step() -> None:
        nonlocal saved, drawn
        progress.advance()
        if time.monotonic() - drawn > CURVE_SECONDS:
            _save_curve(training, trainer.losses)
            drawn = time.monotonic()
        if time.monotonic() - saved > SAVE_SECONDS:
            _save_state(training, trainer)
            saved = time.monotonic()

    progress.start("Training", len(trainer.batches) - len(trainer.losses))
    try:
        trainer.run(after_step)
    except Cancelled:
        _save_state(training, trainer)
        raise
    finally:
        _save_curve(training, trainer.losses)


def _save_state(training: Training, trainer: Trainer) -> None:
    if Training.objects.filter(pk=training.pk).exists():
        with tempfile.TemporaryFile() as file:
            torch.save(trainer.state(), file)
            default_storage.save(training.state_path, File(file))


def _save_curve(training: Training, losses: list[float]) -> None:
    stride = len(losses) // CURVE_POINTS + 1
    ends = [(min(start + stride, len(losses)), start) for start in range(0, len(losses), stride)]
    curve = [[end, float(np.mean(losses[start:end]))] for end, start in ends]
    Training.objects.filter(pk=training.pk).update(curve=curve)


def _effect(training: Training, progress: Progress) -> list[dict[str, Any]]:
    """Both encoders rank the test books' own figures for those books' subsections."""
    books, method = list(training.test_books.all()), RECIPES[training.setting].queries
    sections = [section for book in books for section in unseen_sections(book, [training.base])]
    bank = load_bank(None, [book.collection for book in books], NO_CAPTIONS)
    before, after = (measure(sections, bank, method, one, progress) for one in (training.base, training.checkpoint))
    homes, effect = [subsection.section_id for subsection in before], []
    for metric in next(iter(before.values())):
        old, new = (np.array([measures[each][metric] for each in before]) for measures in (before, after))
        change, low, high = estimate(new - old, homes)
        effect.append(
            {"metric": metric, "before": old.mean(), "after": new.mean(), "change": change, "low": low, "high": high}
            | {"subsections": len(before), "pictures": len(bank)}
        )
    return effect
