"""ClipCap checkpoints in storage: adding a published one, training one, and loading either."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any

import torch
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from safetensors.torch import load, save

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.uploads import local_copy
from retrieval.bank.files import open_pixels, read_file
from retrieval.captions.clipcap import ClipCap, read_checkpoint
from retrieval.captions.fitting import BATCH, fit_first_layer, train_epoch
from retrieval.captions.sentences import first_sentence
from retrieval.captions.sets import described_pictures
from retrieval.encoders.checkpoints import checkpoint_revision
from retrieval.encoders.jobs import embed_images
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Image


def load_clipcap(row: ClipCapModel, tune: Collection[str] = (), form: str = "mlp", weights: str = "") -> ClipCap:
    require_same_models(row)
    stored = load(read_file(weights or row.weights)) if weights or row.weights else None
    return ClipCap(row.encoder, row.language_model, stored, normalised=row.normalised, form=form, tune=tune)


def require_same_models(row: ClipCapModel) -> None:
    """A mapper fits only the weights that it was trained between. The first call notes which those are."""
    revisions = {name: checkpoint_revision(name) for name in (row.encoder, row.language_model)}
    if not row.revisions:
        row.revisions = revisions
        ClipCapModel.objects.filter(pk=row.pk).update(revisions=revisions)
    for name, revision in revisions.items():
        if revision != row.revisions[name]:
            raise InputError(
                f"The files in {name} have changed since {row} was built on them. Put them back, or train a new model."
            )


def input_vectors(row: ClipCapModel, model: ClipCap, hashes: Sequence[str]) -> torch.Tensor:
    if model.takes_stored_vectors:
        require_same_models(row)  # A warm model outlives a change to its encoder's folder.
        return torch.from_numpy(image_vectors(find_encoder(row.encoder), hashes, SILENT))
    images = Image.objects.in_bulk(hashes)
    return model.vectors([open_pixels(images[sha256]) for sha256 in hashes])


def add_job(progress: Progress, file: str, name: str, normalised: bool | None, **models: str) -> dict[str, Any]:
    """Check a published checkpoint against its models, and keep it as safetensors."""
    progress.start("Checking the checkpoint")
    with local_copy(file) as path:
        weights = read_checkpoint(path)
    if normalised is None:
        normalised = "clip_project.prefix_const" in weights  # as the two published forms were trained
    model = ClipCap(models["encoder"], models["language_model"], weights)
    row, _ = ClipCapModel.objects.get_or_create(name=name, defaults={"normalised": normalised, **models})
    require_same_models(row)
    _keep(row, model)
    return {"message": f"{name} is ready to write captions.", "url": reverse("captions:list")}


def train_job(
    progress: Progress, model_id: int, start_id: int | None, form: str, caption_set: str, collection_ids: list[int]
) -> dict[str, Any]:
    """Train the row's `tuned` parts. Weights are kept after each epoch, and a new try goes on from there."""
    row, start = (ClipCapModel.objects.filter(pk=pk).first() if pk else None for pk in (model_id, start_id))
    if row is None or (start_id and not start and not row.weights):
        raise InputError("The ClipCap model has been deleted.")
    pairs = described_pictures(caption_set, collection_ids)
    hashes, texts = [sha256 for sha256, _ in pairs], [first_sentence(text) for _, text in pairs]
    progress.start("Loading the models")
    if start:
        require_same_models(start)
    torch.manual_seed(0)
    model = load_clipcap(row, row.tuned, form, row.weights or (start.weights if start else ""))

    def vectors_of(rows: Sequence[int]) -> torch.Tensor:
        return input_vectors(row, model, [hashes[at] for at in rows])

    if model.takes_stored_vectors:
        embed_images(find_encoder(row.encoder), hashes, progress)
    everything = list(batches(range(len(hashes)), BATCH))
    if "encoder" not in row.tuned:
        vectors = torch.cat([vectors_of(rows) for rows in progress.track(everything, "Reading the pictures")])
        vectors_of = vectors.__getitem__
    if not row.weights and not start:
        with torch.no_grad():
            fit_first_layer(model, torch.cat([vectors_of(rows) for rows in everything[:32]]))
    progress.start("Training", (row.epochs - len(row.losses)) * len(texts))
    for epoch in range(len(row.losses), row.epochs):
        row.losses.append(train_epoch(model, vectors_of, texts, epoch, row.epochs, not start_id, progress))
        _keep(row, model)
    message = (
        f"Trained {row} on {len(texts):,} captions. The loss went from {row.losses[0]:.2f} to {row.losses[-1]:.2f}."
    )
    return {"message": message, "url": reverse("captions:list")}


def _keep(row: ClipCapModel, model: ClipCap) -> None:
    earlier = row.weights
    row.weights = default_storage.save(
        f"clipcap/{secrets.token_hex(12)}.safetensors", ContentFile(save(model.weights()))
    )
    if not ClipCapModel.objects.filter(pk=row.pk).update(weights=row.weights, losses=row.losses):
        default_storage.delete(row.weights)
        raise InputError("The ClipCap model has been deleted.")
    if earlier:
        default_storage.delete(earlier)
