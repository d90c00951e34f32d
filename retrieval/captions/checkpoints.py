"""ClipCap's weights in storage: adding a published checkpoint, storing and loading. Importing this imports torch."""

import secrets
from collections.abc import Collection, Sequence
from pathlib import Path

import torch
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from safetensors.torch import load, save

from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from retrieval.captions.clipcap import ClipCap, read_checkpoint
from retrieval.encoders.checkpoints import checkpoint_revision
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Image
from retrieval.pixels.files import open_pixels, read_file

DELETED = "The ClipCap model has been deleted."


def load_clipcap(row: ClipCapModel, tune: Collection[str] = (), form: str = "mlp", weights: str = "") -> ClipCap:
    """The row's network, with the stored file `weights` or else its own. With neither, it gets a new mapper."""
    require_same_models(row)
    file = weights or row.weights
    stored = load(read_file(file)) if file else None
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
    """What the mapper takes for these pictures, as [pictures, features]."""
    if model.takes_stored_vectors:
        require_same_models(row)  # A warm model outlives a change to its encoder's folder.
        return torch.from_numpy(image_vectors(find_encoder(row.encoder), hashes, SILENT))
    images = Image.objects.in_bulk(hashes)
    return model.vectors([open_pixels(images[sha256]) for sha256 in hashes])


def add_published(path: Path, name: str, encoder: str, language_model: str, normalised: bool | None) -> None:
    """Check a published checkpoint against its two models, and store it as safetensors."""
    weights = read_checkpoint(path)
    if normalised is None:
        normalised = "clip_project.prefix_const" in weights  # as the two published forms were trained
    model = ClipCap(encoder, language_model, weights)
    row, _ = ClipCapModel.objects.get_or_create(
        name=name, defaults={"encoder": encoder, "language_model": language_model, "normalised": normalised}
    )
    require_same_models(row)
    store_weights(row, model)


def store_weights(row: ClipCapModel, model: ClipCap) -> None:
    """Store the model's weights and the row's losses, and delete the weights that they replace."""
    earlier = row.weights
    content = ContentFile(save(model.weights()))
    row.weights = default_storage.save(f"clipcap/{secrets.token_hex(12)}.safetensors", content)
    updated = ClipCapModel.objects.filter(pk=row.pk).update(weights=row.weights, losses=row.losses)
    if not updated:
        default_storage.delete(row.weights)
        raise InputError(DELETED)
    if earlier:
        default_storage.delete(earlier)
