"""Contrastive training on text-picture pairs, which can stop after any step and go on from there."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch.nn import functional

from enrich_site.errors import InputError

WARM_UP_SHARE = 0.1


class TrainingPair(NamedTuple):
    text: str
    image: str


class Learner(Protocol):
    weights: list[torch.Tensor]
    scale: float

    def features(self, pairs: Sequence[TrainingPair]) -> tuple[torch.Tensor, torch.Tensor]:
        """The texts' vectors and the pictures', of any length."""


def schedule(stages: Sequence[Sequence[TrainingPair]], epochs: int, batch_size: int) -> list[list[TrainingPair]]:
    """Every batch of a training, in an order that is the same on each call."""
    rng = np.random.default_rng(0)
    return [
        [pairs[at] for at in batch]
        for pairs in stages
        for _ in range(epochs)
        for batch in np.array_split(rng.permutation(len(pairs)), -(-len(pairs) // batch_size))
    ]


def contrastive_loss(texts: torch.Tensor, images: torch.Tensor, negatives: torch.Tensor, scale: float) -> torch.Tensor:
    """CLIP's loss in both directions, with each pair set against its `negatives` only."""
    logits = scale * functional.normalize(texts.float()) @ functional.normalize(images.float()).T
    own = torch.arange(len(logits), device=logits.device)
    logits = logits.masked_fill(~negatives.to(logits.device) & (own != own[:, None]), -torch.inf)
    return (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2


class Trainer:
    def __init__(
        self,
        learner: Learner,
        stages: Sequence[Sequence[TrainingPair]],
        epochs: int,
        batch_size: int,
        learning_rate: float,
    ):
        self.learner, self.learning_rate = learner, learning_rate
        self.batches = schedule(stages, epochs, batch_size)
        self.true_pairs = {pair for pairs in stages for pair in pairs}
        self.optimiser = torch.optim.AdamW(learner.weights, fused=True)
        self.losses: list[float] = []

    def negatives(self, batch: Sequence[TrainingPair]) -> torch.Tensor:
        """A text and a picture are negatives unless they are a pair somewhere, as all of one subsection's are."""
        return torch.tensor([[(one.text, other.image) not in self.true_pairs for other in batch] for one in batch])

    def run(self, after_step: Callable[[], None]) -> None:
        for step in range(len(self.losses), len(self.batches)):
            batch, done = self.batches[step], (step + 0.5) / len(self.batches)
            self.optimiser.param_groups[0]["lr"] = self.learning_rate * min(
                done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE)
            )
            loss = contrastive_loss(*self.learner.features(batch), self.negatives(batch), self.learner.scale)
            if not loss.isfinite():
                raise InputError(f"The loss stopped being a number at step {step + 1}. Try a lower learning rate.")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.learner.weights, 1.0)
            self.optimiser.step()
            self.optimiser.zero_grad()
            self.losses.append(loss.item())
            after_step()

    def state(self) -> dict[str, Any]:
        return {"weights": self.learner.weights, "optimiser": self.optimiser.state_dict(), "losses": self.losses}

    def restore(self, state: dict[str, Any]) -> None:
        for weight, saved in zip(self.learner.weights, state["weights"], strict=True):
            weight.data.copy_(saved)
        self.optimiser.load_state_dict(state["optimiser"])
        self.losses = state["losses"]
