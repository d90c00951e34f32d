"""ClipCap's training loop, free of Django. Importing this module imports torch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.captions.clipcap import ClipCap
from retrieval.captions.mappers import MlpMapper

BATCH = 16
TUNING_RATE = 2e-5  # the paper's, for parts that have been trained before
NEW_MAPPER_RATE = 1e-4


def fit_first_layer(model: ClipCap, vectors: Tensor) -> None:
    """Make a new mapper standardise its input. Unit vectors differ so little that all would get one prefix."""
    layer = model.mapper.model[0] if isinstance(model.mapper, MlpMapper) else model.mapper.linear
    vectors = vectors.to(model.device)
    with torch.no_grad():
        layer.weight /= vectors.std(dim=0).mean().clamp(min=1e-3)
        layer.bias -= layer.weight @ vectors.mean(dim=0)


def train_epoch(
    model: ClipCap,
    vectors_of: Callable[[list[int]], Tensor],
    texts: Sequence[str],
    epoch: int,
    epochs: int,
    new_mapper: bool,
    progress: Progress = SILENT,
) -> float:
    """One pass, and its mean loss. It depends on the weights and `epoch` alone, so a job can resume between passes."""
    groups = []
    for part in model.tune:
        rate = NEW_MAPPER_RATE if new_mapper and part == "mapper" else TUNING_RATE
        groups.append({"params": model.part(part).parameters(), "lr": rate})
    optimiser = torch.optim.AdamW(groups, fused=True)
    batches = _batches(texts, seed=epoch)

    def share_of_training_left(step: int) -> float:
        return 1 - (epoch + step / len(batches)) / epochs

    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_training_left)
    total = 0.0
    for rows in batches:
        loss = model.loss(vectors_of(rows), [texts[row] for row in rows])
        if not loss.isfinite():
            raise InputError("Training has diverged: its loss is no longer a number.")
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        total += loss.item() * len(rows)
        progress.advance(len(rows))
    return total / len(texts)


def _batches(texts: Sequence[str], seed: int) -> list[list[int]]:
    """Shuffled batches of texts of roughly one length, which need less padding."""
    random = torch.Generator().manual_seed(seed)
    lengths = torch.tensor([len(text) for text in texts])
    jitter = 1 + torch.rand(len(texts), generator=random) / 2
    batches = (lengths * jitter).argsort().split(BATCH)
    return [batches[at].tolist() for at in torch.randperm(len(batches), generator=random)]
