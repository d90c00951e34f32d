"""Training a stored ClipCap model on the bank's captions. Importing this module imports torch."""

from collections.abc import Callable, Sequence

import torch

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.captions.checkpoints import DELETED, input_vectors, load_clipcap, require_same_models, store_weights
from retrieval.captions.clipcap import ClipCap
from retrieval.captions.fitting import BATCH, fit_first_layer, train_epoch
from retrieval.captions.sentences import first_sentence
from retrieval.captions.sets import check_enough_to_train_on, described_pictures
from retrieval.encoders.jobs import embed_images
from retrieval.encoders.registry import find_encoder
from retrieval.models.captioners import ClipCapModel

PICTURES_FOR_FIRST_LAYER = 32 * BATCH


def train(
    model_id: int, start_id: int | None, form: str, caption_set: str, collection_ids: list[int], progress: Progress
) -> tuple[ClipCapModel, int]:
    """Train the model's `tuned` parts. Returns its row, and how many captions it learned from.

    Weights are stored after each epoch, and a new try goes on from there.
    """
    row = ClipCapModel.objects.filter(pk=model_id).first()
    start = ClipCapModel.objects.filter(pk=start_id).first() if start_id else None
    if row is None or (start_id and not start and not row.weights):
        raise InputError(DELETED)
    check_enough_to_train_on(caption_set, collection_ids)
    described = described_pictures(caption_set, collection_ids)
    hashes = [sha256 for sha256, _ in described]
    texts = [first_sentence(text) for _, text in described]

    progress.start("Loading the models")
    weights = row.weights
    if start:
        require_same_models(start)
        weights = row.weights or start.weights
    torch.manual_seed(0)
    model = load_clipcap(row, row.tuned, form, weights)
    vectors_of = _vector_source(row, model, hashes, progress)
    if not row.weights and not start:
        sample = range(min(len(hashes), PICTURES_FOR_FIRST_LAYER))
        with torch.no_grad():
            fit_first_layer(model, torch.cat([vectors_of(batch) for batch in batches(sample, BATCH)]))

    epochs_left = range(len(row.losses), row.epochs)
    progress.start("Training", len(epochs_left) * len(texts))
    for epoch in epochs_left:
        loss = train_epoch(model, vectors_of, texts, epoch, row.epochs, new_mapper=not start_id, progress=progress)
        row.losses.append(loss)
        store_weights(row, model)
    return row, len(texts)


def _vector_source(
    row: ClipCapModel, model: ClipCap, hashes: list[str], progress: Progress
) -> Callable[[Sequence[int]], torch.Tensor]:
    """A function from positions in `hashes` to the mapper's input. It encodes afresh only if the encoder is tuned."""

    def encode(positions: Sequence[int]) -> torch.Tensor:
        return input_vectors(row, model, [hashes[at] for at in positions])

    if model.takes_stored_vectors:
        embed_images(find_encoder(row.encoder), hashes, progress)
    if "encoder" in row.tuned:
        return encode
    all_batches = list(batches(range(len(hashes)), BATCH))
    vectors = torch.cat([encode(batch) for batch in progress.track(all_batches, "Reading the pictures")])
    return lambda positions: vectors[positions]
